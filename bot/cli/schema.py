"""`prbot schema`."""

import click


@click.command()
def schema() -> None:
    """Print the JSON Schema of prbot.yml, for editors."""
    from bot.config.schema import schema_text

    click.echo(schema_text(), nl=False)
