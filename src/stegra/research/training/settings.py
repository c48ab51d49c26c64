"""One dataclass for each training command. Every field is also an option of that command."""

from dataclasses import dataclass

from stegra.support.fields import check, setting


@dataclass(frozen=True)
class Settings:
    seed: int = setting(0, "Decides the starting weights and every sample.", least=0)

    def __post_init__(self) -> None:
        check(self)


@dataclass(frozen=True)
class TimedSettings(Settings):
    minutes: float = setting(0.0, "Train for so long, in place of --steps. The schedule follows the clock.", least=0)


@dataclass(frozen=True)
class StegOTSettings(TimedSettings):
    shortcut: bool = setting(True, "U-Nets beside a closed form, or the paper's architecture and losses.")
    preset: str = setting(
        "auto",
        "The U-Nets' size. auto is small with the shortcut, and the paper's without.",
        ("auto", "small", "paper"),
    )
    mcot: bool = setting(True, "Optimal transport at the bridges, or the backbone alone.")
    steps: int = setting(4000, "Updates. With 0, the result is the closed form.", least=0)
    batch: int = setting(2, "Pairs in an update, for each process.", least=1)
    learning_rate: float = setting(1e-3, "At the start; a cosine takes it to 1e-6.", least=0)
    secret_weight: float = setting(1.0, "Of the revealing loss against the hiding loss.", least=0)
    photos: int = setting(4000, "The most that are kept on the device, at 0.8 MB each.", least=1)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.preset == "auto":
            object.__setattr__(self, "preset", "small" if self.shortcut else "paper")


@dataclass(frozen=True)
class XuNetSettings(TimedSettings):
    method: str = setting("hill", "The method to detect.")
    rate: float = setting(0.4, "Bits for each pixel, or non-zero AC coefficient with --quality.", least=0.01)
    first_rate: float = setting(0.8, "The rate falls from here over the first half of the run.", least=0.01)
    quality: int = setting(0, "Make the covers JPEGs of this quality; 0 keeps them lossless.", least=0)
    steps: int = setting(10_000, "Updates.", least=1)
    pairs: int = setting(8, "Covers in an update, each beside its stego, for each process.", least=1)
    crop: int = setting(128, "The side of what the network sees of each 256 × 256 image.", least=32)
    learning_rate: float = setting(4e-3, "At the start; a cosine takes it to 1e-6.", least=0)


@dataclass(frozen=True)
class PolicySettings(Settings):
    """The defaults for `ppo` are those of the DCT paper's section 4.1."""

    method: str = setting("ppo", "Choose blocks as the paper does, or steer the costs.", choices=("ppo", "learned"))
    jpeg: bool = setting(False, "Train on JPEG covers. learned has one policy for JPEG and one for lossless images.")
    episodes: int = setting(2000, "Embeddings, for each process.", least=10)
    period: int = setting(10, "Episodes between updates of the actor, the critic and the two weights.", least=2)
    batch: int = setting(32, "States in a minibatch of ppo, and transitions in one of the DQN.", least=1)
    epochs: int = setting(4, "Passes over a period's episodes.", least=1)
    actor_rate: float = setting(1e-4, "The actor's learning rate.", least=0)
    critic_rate: float = setting(1e-3, "The critic's learning rate.", least=0)
    dqn: bool = setting(True, "ppo: let the DQN move the reward's weights, or keep them fixed.")
    dqn_rate: float = setting(1e-3, "ppo: the DQN's learning rate.", least=0)
    replay: int = setting(1000, "ppo: transitions that the DQN remembers.", least=1)
    detector: str = setting("", "ppo: Xu-Net weights for its part of the reward, if not the shipped ones.")
