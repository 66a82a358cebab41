"""Rewards that go straight into TRL's `reward_funcs`."""
