"""A tiny policy from random weights, with a vocabulary drawn from its task's own text."""

from collections.abc import Iterable
from typing import Any

from tokenizers import Regex, Tokenizer, decoders, models, pre_tokenizers, trainers
from transformers import GPT2Config, GPT2LMHeadModel, PreTrainedTokenizerFast

from verirl_trainer.recipe import Scratch

START, END, UNKNOWN = "<s>", "</s>", "<unk>"


def build_tokenizer(texts: Iterable[str], token_pattern: str) -> Any:
    """Each match of the pattern in `texts` becomes a token."""
    tokenizer = Tokenizer(models.WordLevel(unk_token=UNKNOWN))
    tokenizer.pre_tokenizer = pre_tokenizers.Split(Regex(token_pattern), behavior="isolated")
    tokenizer.decoder = decoders.Fuse()
    trainer = trainers.WordLevelTrainer(special_tokens=[START, END, UNKNOWN], show_progress=False)
    tokenizer.train_from_iterator(texts, trainer)
    return PreTrainedTokenizerFast(
        tokenizer_object=tokenizer,
        bos_token=START,
        eos_token=END,
        unk_token=UNKNOWN,
        pad_token=UNKNOWN,
        reads_instructions=False,
    )


def build_model(settings: Scratch, tokenizer: Any, context: int) -> Any:
    """GPT-2, since its learned positions tell a tiny model which square it is writing."""
    config = GPT2Config(
        vocab_size=len(tokenizer),
        n_positions=context,
        n_embd=settings.width,
        n_layer=settings.layers,
        n_head=settings.heads,
        activation_function="relu",
        # GPT-2's 0.02 suits a width of 768, and leaves a narrow model slow to start.
        initializer_range=0.64 / settings.width**0.5,
        tie_word_embeddings=False,
        bos_token_id=tokenizer.bos_token_id,
        eos_token_id=tokenizer.eos_token_id,
    )
    return GPT2LMHeadModel(config)
