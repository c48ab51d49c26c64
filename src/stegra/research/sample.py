"""One image, as a feature function gets it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Union

import numpy as np

from stegra import carriers
from stegra.carriers.base import Carrier, Domain
from stegra.carriers.pixels import Pixels
from stegra.imaging import view
from stegra.imaging.files import ImageFile
from stegra.imaging.formats.bitmap import Bitmap
from stegra.imaging.planes import Plane
from stegra.imaging.source import ImageSource, file_bytes
from stegra.research.covers import Preparation


@dataclass(frozen=True)
class Sample:
    _carrier: Carrier

    @classmethod
    def of(cls, image: Union[ImageSource, "Sample"]) -> "Sample":
        """A file that cannot carry a message as it is, such as a GIF, is converted as `hide` converts it."""
        return image if isinstance(image, Sample) else cls.of_file(Preparation()(file_bytes(image)).file)

    @classmethod
    def of_file(cls, file: ImageFile) -> "Sample":
        return cls(Pixels(file, fold=False) if isinstance(file, Bitmap) else carriers.of(file))

    @property
    def data(self) -> bytes:
        """The file."""
        return self._carrier.file.data

    @property
    def is_jpeg(self) -> bool:
        return self._carrier.domain is Domain.JPEG

    @property
    def pixels(self) -> np.ndarray:
        """uint8 or uint16 [height, width, channels], without alpha and not turned upright. A JPEG is decoded."""
        if self.is_jpeg:
            return view.as_stored(self.data, with_profile=False).samples.copy()
        return self._carrier.grids(self._carrier.numbers)[0].copy()

    @property
    def coefficients(self) -> list[np.ndarray]:
        """Each component's int16 [rows, columns, 8, 8]. Empty unless it is a JPEG."""
        return [arguments[0].copy() for arguments in self._carrier.cost_arguments()] if self.is_jpeg else []

    @property
    def tables(self) -> list[np.ndarray]:
        """Each component's quantisation steps [8, 8]."""
        return [arguments[1].copy() for arguments in self._carrier.cost_arguments()] if self.is_jpeg else []

    def planes(self) -> list[list[Plane]]:
        return self._planes

    @cached_property
    def _planes(self) -> list[list[Plane]]:
        return self._carrier.decoded(self._carrier.numbers)
