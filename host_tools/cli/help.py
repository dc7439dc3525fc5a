"""How each command's docstring becomes its help."""

import typer


def set_out(app: typer.Typer) -> None:
    """The summary is listed whole, and the example stands last, on a line that is never wrapped."""
    for command in app.registered_commands:
        summary, _, example = " ".join((command.callback.__doc__ or "").split()).partition(
            " Example: "
        )
        command.help = command.short_help = summary
        command.epilog = f"\b\nExample:\n  {example}" if example else None
    for group in app.registered_groups:
        if group.typer_instance:
            group.short_help = group.typer_instance.info.help
            set_out(group.typer_instance)
