"""Getting a published file: from the mirror if it is there, otherwise from its address, once."""

import os
import shutil
import zipfile
from importlib.metadata import version
from pathlib import Path

from filelock import FileLock

from metaphrase.console import console
from metaphrase.corpus.catalogue import Resource
from metaphrase.corpus.streams import open_binary
from metaphrase.errors import UserError
from metaphrase.files import value_hash

MIRROR = "METAPHRASE_MIRROR"
RETRIES = 2


def find_in_mirror(resource: Resource) -> Path | None:
    if not os.environ.get(MIRROR):
        return None
    mirror = Path(os.environ[MIRROR]).expanduser()
    if not mirror.is_dir():
        raise UserError(f"{MIRROR} is {mirror}, which is no folder.")
    # The archive comes first, since a member's name, such as model.bin, may be anyone's.
    for name in (resource.archive_name, resource.file_name, f"{resource.file_name}.gz"):
        if found := sorted(path for path in mirror.rglob(name) if path.is_file()):
            return found[0]
    return None


def fetch(resource: Resource, destination: Path, cache: Path) -> str:
    """Unpack the resource as `destination`, and say where it came from."""
    mirrored = find_in_mirror(resource)
    packed = mirrored or _download(resource, cache)
    member = resource.member if zipfile.is_zipfile(packed) else None
    try:
        with open_binary(packed, member) as stream, destination.open("wb") as unpacked:
            shutil.copyfileobj(stream, unpacked)
    except UserError as error:
        if mirrored:
            raise
        packed.unlink()
        raise _failure(resource, error) from error
    return f"{MIRROR}: {mirrored.name}" if mirrored else resource.url


def _download(resource: Resource, cache: Path) -> Path:
    import pooch
    import requests

    name = f"{value_hash(resource.url)[:8]}-{resource.archive_name}"
    store = pooch.create(cache, "", registry={name: None}, urls={name: resource.url}, retry_if_failed=RETRIES)
    # manythings.org is reported to refuse a library's default User-Agent.
    headers = {"User-Agent": f"metaphrase/{version('metaphrase')}"}
    downloader = pooch.HTTPDownloader(progressbar=console.is_terminal, chunk_size=1 << 16, headers=headers)

    def download_and_check(url: str, draft: str, store: pooch.Pooch) -> None:
        downloader(url, draft, store)
        with Path(draft).open("rb") as file:
            if file.read(2) not in (b"PK", b"\x1f\x8b"):
                raise ValueError("the server's answer is no archive")

    cache.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(cache / f"{name}.lock"):
            return Path(store.fetch(name, downloader=download_and_check))
    except (requests.RequestException, ValueError) as error:
        raise _failure(resource, error) from error


def _failure(resource: Resource, cause: Exception) -> UserError:
    return UserError(
        f"Could not download {resource.url}\n  Cause: {cause}\n"
        f"Try again, or get the file by other means, put {resource.archive_name} or the unpacked "
        f"{resource.file_name} in a folder, and set {MIRROR} to that folder."
    )
