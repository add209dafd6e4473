"""What a browser posts: fields and files."""

from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass, replace
from typing import Annotated

from fastapi import Depends, Request
from starlette.datastructures import FormData, UploadFile

from crosslex.documents import Document, Skipped
from crosslex.errors import InputError
from crosslex.readers import read_bytes
from crosslex.web.limits import MOST_BODY_BYTES, MOST_CHARACTERS, MOST_FILES, MOST_UPLOADED_DOCUMENTS

_UNSTATED = "und"  # a language that leaves the telling to the index


@dataclass(frozen=True)
class Form:
    data: FormData

    def text(self, name: str) -> str:
        return next(iter(self.texts(name)), "")

    def texts(self, name: str) -> list[str]:
        values = [value.replace("\r\n", "\n") for value in self.data.getlist(name) if isinstance(value, str)]
        _check_length(sum(map(len, values)))
        return values

    def files(self, name: str) -> list[UploadFile]:
        return [
            value for value in self.data.getlist(name) if isinstance(value, UploadFile) and value.filename
        ]

    def documents(self, name: str, *, verbatim: bool = False) -> list[Document]:
        """Those of the files in the field `name` or, without any, the text that was pasted into `name`."""
        if files := self.files(name):
            documents = read_uploads(files, verbatim=verbatim)
        else:
            documents = [Document(id=name, source="the pasted text", text=self.text(name))]
        if not any(document.text.strip() for document in documents):
            raise InputError(f"There is no {name}; paste its text or choose a file.")
        return documents


async def _posted(request: Request) -> AsyncIterator[Form]:
    async with request.form(max_files=MOST_FILES, max_part_size=MOST_BODY_BYTES) as data:
        yield Form(data)


Posted = Annotated[Form, Depends(_posted)]


def read_uploads(
    files: Sequence[UploadFile], lang: str | None = None, verbatim: bool = False
) -> list[Document]:
    """A file that is read only in part would give a wrong answer, so it is refused."""

    def refuse(skipped: Skipped) -> None:
        raise InputError(str(skipped))

    documents, characters = [], 0
    for file in files:
        data, name = file.file.read(), file.filename or "upload"
        for document in read_bytes(
            data, name, lang=lang, any_language=True, verbatim=verbatim, on_skip=refuse
        ):
            documents.append(document)
            _check_length(characters := characters + len(document.title) + len(document.text))
            if len(documents) > MOST_UPLOADED_DOCUMENTS:
                raise InputError(
                    f"{name} holds more than the limit of {MOST_UPLOADED_DOCUMENTS:,} documents."
                )
    return documents


def query_in(file: UploadFile) -> Document:
    """The one document of a file. Its language is empty unless the file states it."""
    documents = read_uploads([file], _UNSTATED)
    if len(documents) != 1:
        raise InputError(f"{file.filename} holds {len(documents)} documents; search with one at a time.")
    return replace(documents[0], lang="") if documents[0].lang == _UNSTATED else documents[0]


def _check_length(characters: int) -> None:
    if characters > MOST_CHARACTERS:
        raise InputError(f"The text is longer than the limit of {MOST_CHARACTERS:,} characters; send a part.")
