"""Neural sentence encoders, from the 'neural' extra."""

from functools import cache
from typing import TYPE_CHECKING

from crosslex.errors import InputError, needs_extra

if TYPE_CHECKING:
    from sentence_transformers import SentenceTransformer


@cache
def load_encoder(name: str) -> "SentenceTransformer":
    """A sentence-transformers model by its folder or its name on Hugging Face. Its code is never run."""
    with needs_extra("neural"):
        from sentence_transformers import SentenceTransformer
    try:
        # Weights in any other format than safetensors are pickles.
        return SentenceTransformer(name, trust_remote_code=False, model_kwargs={"use_safetensors": True})
    except (OSError, ValueError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise InputError(
            f"The encoder '{name}' cannot be loaded ({cause}); "
            "give the folder or Hugging Face name of a model with safetensors weights."
        ) from error
