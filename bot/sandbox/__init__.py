"""A simulated GitHub and Jenkins. They import nothing of the bot, so they cannot share its mistakes."""
