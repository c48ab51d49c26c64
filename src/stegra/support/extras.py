"""Optional dependencies."""

from importlib.util import find_spec

from stegra.errors import MissingExtraError

_MODULES = {
    "analysis": ("sklearn", "pandas", "matplotlib", "jinja2", "distributed"),
    "neural": ("torch", "accelerate", "sklearn", "matplotlib"),
    "heic": ("pillow_heif",),
    "web": ("fastapi", "uvicorn"),
}


def require(extra: str, feature: str) -> None:
    if not has(extra):
        raise MissingExtraError(
            f"{feature} needs the {extra} extra", f'in the stegra folder, run pip install ".[{extra}]"'
        )


def has(extra: str) -> bool:
    return all(find_spec(module) for module in _MODULES[extra])
