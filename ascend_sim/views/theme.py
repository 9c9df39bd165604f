"""The colours of every view, light and dark. Pipes take Okabe and Ito's hues, which colour-blind readers tell apart."""

PALETTE = {
    "paper": ("#ffffff", "#16191e"),
    "panel": ("#f4f6f9", "#20252d"),
    "rule": ("#d9dee6", "#39414d"),
    "ink": ("#1b2430", "#e8ecf2"),
    "muted": ("#5b6675", "#a0abba"),
    "accent": ("#0b62b8", "#6db6ff"),
    "good": ("#00795a", "#3fd0a4"),
    "error": ("#c43d00", "#ff8a57"),
    "warning": ("#8f6400", "#f0c250"),
    "advice": ("#0b62b8", "#6db6ff"),
    "label": ("#10161d", "#10161d"),  # On a pipe's colour.
    "S": ("#a3adba", "#8894a3"),
    "MTE2": ("#5fb2ea", "#56aee8"),
    "V": ("#f0ac1f", "#e9a820"),
    "MTE3": ("#2fb890", "#2cb58d"),
    "MTE1": ("#a9a4f0", "#a29cf0"),
    "M": ("#db8bb7", "#d685b2"),
    "FIX": ("#ddd24a", "#d9cf4c"),
}
SERIES = ("MTE2", "V", "MTE3", "M", "MTE1", "FIX")  # For things other than pipes.
PIPE_JOBS = {
    "S": "scalar",
    "MTE2": "load",
    "V": "vector",
    "MTE3": "store",
    "MTE1": "to L0",
    "M": "cube",
    "FIX": "from L0C",
}


def light(colour: str) -> str:
    return PALETTE[colour][0]


def css_variables() -> str:
    light, dark = ("".join(f"--asv-{name}:{pair[side]};" for name, pair in PALETTE.items()) for side in (0, 1))
    dark += "color-scheme:dark;"
    return (
        f".asv,.asv-page{{{light}}}\n"
        f'[data-jp-theme-light="false"] .asv,.vscode-dark .asv{{{dark}}}\n'
        f"@media (prefers-color-scheme:dark){{.asv-page,.asv-page .asv{{{dark}}}}}\n"
    )
