"""Peak memory of `crosslex index` on an archive of JRC-Acquis's size and layout.

    python -m benchmarks.jrc_scale [--documents 80000] [--keep FOLDER]

The real corpus is not at hand, so each act is a real act of acquis4, with its title and labels, lengthened
by a random run of national law in its language. No two texts are the same, and the vocabulary is that of
some ten thousand laws. Needs Linux, whose /proc tells the memory of the run and of all its child processes.
"""

import argparse
import io
import random
import resource
import subprocess
import sys
import tarfile
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from xml.sax.saxutils import escape

from benchmarks.data import DATA
from crosslex.documents import Document
from crosslex.readers import read

NATIONAL_LAW = {"en": "ireland.en", "es": "spain.es", "fr": "canada.fr", "pt": "brazil.pt"}
MEDIAN_ADDED_CHARACTERS, MOST_ADDED_CHARACTERS = 4000, 1_500_000
TARGET_GB = 4


def as_tei(celex: str, act: Document, annex: str) -> bytes:
    title, _, body = escape(act.text).partition("\n")
    labels = "".join(f'<classCode scheme="eurovoc">{label}</classCode>' for label in act.labels)
    body, annex = (text.replace("\n", "</p>\n<p>") for text in (body, escape(annex)))
    return f"""<TEI.2 id="jrc{celex}-{act.lang}" n="{celex}" lang="{act.lang}"><teiHeader><fileDesc>
    <titleStmt><title>JRC-ACQUIS {celex}</title><title>{title}</title></titleStmt></fileDesc>
    <profileDesc><textClass>{labels}</textClass></profileDesc></teiHeader><text><body><head>{title}</head>
    <div type="body"><p>{body}</p></div><div type="annex"><p>{annex}</p></div>
    </body></text></TEI.2>""".encode()


def write_archive(path: Path, lang: str, count: int) -> int:
    """Write `count` acts, and return how many characters they have."""
    acts = list(read(DATA / "acquis4" / f"{lang}.jsonl.xz"))
    laws = read(DATA / "national" / f"{NATIONAL_LAW[lang]}.jsonl.xz", limit=count)
    filler = "\n".join(law.text for law in laws).translate(dict.fromkeys([*range(9), *range(11, 32)]))
    chance, characters = random.Random(lang), 0
    with tarfile.open(path, "w:gz", compresslevel=1) as archive:
        for number in range(count):
            year = 1958 + number % 49
            celex = f"3{year}R{number // 49:04}"
            length = int(min(MEDIAN_ADDED_CHARACTERS * chance.lognormvariate(0, 1.4), MOST_ADDED_CHARACTERS))
            start = chance.randrange(max(len(filler) - length, 1))
            act, annex = acts[number % len(acts)], filler[start : start + length]
            member = tarfile.TarInfo(f"{lang}/{year}/jrc{celex}-{lang}.xml")
            member.size = len(data := as_tei(celex, act, annex))
            archive.addfile(member, io.BytesIO(data))
            characters += len(act.text) + len(annex)
    return characters


def peak_bytes(pid: int) -> int:
    """The summed high-water marks of a process and its descendants. Shared pages make this err high."""
    with suppress(OSError, IndexError):
        own = int(Path(f"/proc/{pid}/status").read_text().split("VmHWM:")[1].split()[0]) * 1024
        lists = [(task / "children").read_text() for task in Path(f"/proc/{pid}/task").iterdir()]
        return own + sum(peak_bytes(int(child)) for child in " ".join(lists).split())
    return 0


def measure(command: list[str], output: int | None = None) -> tuple[int, int]:
    """The command's exit status and peak memory in bytes."""
    peak = 0
    with subprocess.Popen(command, stdout=output) as run:
        while run.poll() is None:
            peak = max(peak, peak_bytes(run.pid))
            time.sleep(0.05)
    if not peak:
        sys.exit("This system's /proc does not tell a process's memory and children.")
    return run.returncode, peak


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--documents", type=int, default=80_000)
    parser.add_argument(
        "--keep", type=Path, metavar="FOLDER", help="keep the archives there, for another run"
    )
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = (options.keep or Path(scratch)) / f"jrc-{options.documents}"
        if not folder.exists():
            (building := folder.with_suffix(".part")).mkdir(parents=True, exist_ok=True)
            count = options.documents // len(NATIONAL_LAW)
            jobs = [(building / f"jrc-{lang}.tgz", lang, count) for lang in NATIONAL_LAW]
            characters = sum(write_archive(*job) for job in jobs)
            building.rename(folder)
            print(
                f"Built {count * len(jobs):,} documents of {characters / 1e6:,.0f} M characters", flush=True
            )
        started = time.monotonic()
        index = Path(scratch) / "index"
        status, peak = measure(
            [sys.executable, "-m", "crosslex", "index", str(folder), "--index", str(index)]
        )
        size = sum(path.stat().st_size for path in index.rglob("*"))
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(f"Time: {time.monotonic() - started:.0f} s ({used.ru_utime + used.ru_stime:.0f} s of CPU)")
    print(f"Index: {size / 1e9:.2f} GB. Peak memory: {peak / 1e9:.2f} GB; the target is under {TARGET_GB} GB")
    sys.exit(status or int(peak >= TARGET_GB * 1e9))


if __name__ == "__main__":
    main()
