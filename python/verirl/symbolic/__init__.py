"""SymPy's part in a verdict. It gets trees of integers from the Rust core, and never text.

Polynomial arithmetic, whose cost is known before each step, runs in the caller's process.
Everything else goes to a worker process that can be killed.
"""

from verirl.symbolic.session import Session

__all__ = ["Session"]
