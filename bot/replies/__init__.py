"""Every sentence that the bot says, and the escaping of whatever others wrote. Pure."""
