"""The files of an uploaded archive, however it was zipped. No file is unpacked to disk."""

from pathlib import PureWindowsPath
from typing import IO
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

from engine.errors import InputError
from labsite.archives import limits
from labsite.archives.layout import MANIFEST


class Contents:
    """Files are named from the folder of the manifest, since people zip an archive again with its folder."""

    def __init__(self, archive: ZipFile, size: int) -> None:
        paths = {_path(entry): entry for entry in archive.infolist() if not entry.is_dir()}
        paths = {path: entry for path, entry in paths.items() if "__MACOSX" not in path.parts}
        limits.check_whole(paths.values(), size)
        folders = sorted(
            (path.parent for path in paths if path.name == MANIFEST), key=lambda at: len(at.parts)
        )
        if not folders:
            raise InputError(f"this is not an archive of a lab: it has no {MANIFEST}")
        if not all(folder.is_relative_to(folders[0]) for folder in folders):
            raise InputError("this file holds several archives; zip and import each by itself")
        self._archive, self._root, self._entries = archive, folders[0], paths
        for entry in paths.values():
            if entry.compress_type not in (
                ZIP_STORED,
                ZIP_DEFLATED,
            ):  # Others unpack without bound in one step.
                raise InputError("the archive is compressed in a way that the lab does not read")
            with archive.open(entry) as file:
                while file.read(10**6):  # Its checksum is compared at its end.
                    pass

    def open(self, name: str) -> IO[bytes]:
        return self._archive.open(self._entry(name))

    def text(self, name: str) -> str:
        limits.check_piece(name, self._entry(name).file_size)
        return self._archive.read(self._entry(name)).decode("utf-8-sig")

    def _entry(self, name: str) -> ZipInfo:
        if not (entry := self._entries.get(self._root / name)):
            raise InputError(f"this is not a whole archive of a lab: it has no {name}")
        return entry


def _path(entry: ZipInfo) -> PureWindowsPath:
    path = PureWindowsPath(entry.filename)  # It knows both kinds of slash, and drives.
    if path.anchor or ".." in path.parts:
        raise InputError(f"the archive holds a path that leads outside it: {entry.filename!r:.100}")
    return path
