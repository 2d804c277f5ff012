"""What the features store: each kind of task, its progress, and each kind of fact. SQL is in `bot.store`."""
