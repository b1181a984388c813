"""Each test has a toy package around a copy of jit.py, and runs it in new processes."""

import os
import shutil
import subprocess
import sys
import textwrap
import tomllib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numba
import numpy as np
import pytest

from tailsets import jit

FILES = {
    "__init__.py": "",
    "constants.py": "SCALE = 1\n",
    "parts/__init__.py": "",
    "parts/term.py": """
        from toy.constants import SCALE
        from toy.jit import inlined

        @inlined
        def term(value):
            return SCALE * value
    """,
    "sums/__init__.py": """
        from toy.jit import kernel
        from toy.parts.term import term

        @kernel
        def total(values):
            result = 0.0
            for value in values:
                result += term(value)
            return result
    """,
}
SCRIPT = """
import numpy as np
from numba.core import event
from toy.sums import total
{before}
with event.install_recorder("numba:compile") as compiles:
    totals = {{total(np.ones(100, dtype=kind)) for kind in {kinds}}}
print(*totals, "compiled" if compiles.buffer else "loaded")
"""


class Toy:
    def __init__(self, folder):
        self.folder, self.package, self.cache = folder, folder / "toy", folder / "cache"
        for name, text in FILES.items():
            (self.package / name).parent.mkdir(parents=True, exist_ok=True)
            (self.package / name).write_text(textwrap.dedent(text))
        shutil.copy(jit.__file__, self.package)

    def start(self, kinds=("f8",), before="", **variables):
        command = [sys.executable, "-B", "-c", SCRIPT.format(kinds=kinds, before=before)]
        environment = os.environ | {"NUMBA_CACHE_DIR": str(self.cache)} | variables
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        return subprocess.Popen(command, cwd=self.folder, env=environment, text=True, **pipes)

    def run(self, *arguments, **options):
        printed = self.start(*arguments, **options).communicate()[0].strip()
        assert not list(self.package.rglob("*.nb?")), "numba fell back on __pycache__"
        return printed

    def entries(self):
        return sorted(path for path in self.cache.rglob("*") if path.is_file())


@pytest.fixture
def toy(tmp_path):
    return Toy(tmp_path)


def test_the_cache_follows_an_edit_to_a_constant_in_another_folder(toy):
    assert [toy.run(), toy.run()] == ["100.0 compiled", "100.0 loaded"]
    (toy.package / "constants.py").write_text("SCALE = 2\n")
    assert [toy.run(), toy.run()] == ["200.0 compiled", "200.0 loaded"]


def test_code_that_was_edited_after_its_import_is_not_kept(toy):
    edit = "from pathlib import Path; Path('toy/constants.py').write_text('SCALE = 2')"
    assert toy.run(before=edit) == "100.0 compiled"
    assert not toy.entries()
    assert toy.run() == "200.0 compiled"


def test_first_compiles_at_the_same_moment_keep_their_signatures_apart(toy):
    kinds = ["f8", "f4", "i8", "i2", "u1", "?"]
    jobs = [toy.start([kind], before="print(flush=True); input()") for kind in kinds + kinds[:2]]
    for job in jobs:
        job.stdout.readline()
    for job in jobs:
        print(file=job.stdin, flush=True)
    assert {job.communicate()[0].split()[0] for job in jobs} == {"100.0"}
    assert len(toy.entries()) == len(kinds)
    assert toy.run(kinds).startswith("100.0 ")
    assert toy.run(kinds) == "100.0 loaded"


def test_another_processor_gets_entries_of_its_own(toy):
    assert [toy.run(), toy.run(NUMBA_CPU_NAME="generic")] == ["100.0 compiled"] * 2
    assert [toy.run(), toy.run(NUMBA_CPU_NAME="generic")] == ["100.0 loaded"] * 2


def test_damaged_and_misplaced_entries_are_compiled_again(toy):
    kinds = ["f8", "f4", "i8", "i2"]
    toy.run(kinds)
    entries = toy.entries()
    contents = [entry.read_bytes() for entry in entries]
    flipped = bytearray(contents[1])
    flipped[len(flipped) // 2] ^= 1
    damaged = [contents[0][:-100], bytes(flipped), b"", contents[0]]
    for entry, content in zip(entries, damaged, strict=True):
        entry.write_bytes(content)
    assert [toy.run(kinds), toy.run(kinds)] == ["100.0 compiled", "100.0 loaded"]
    assert not {entry.read_bytes() for entry in entries} & set(damaged)


@pytest.mark.parametrize(
    "options",
    [
        {"NUMBA_CACHE_DIR": str(Path(__file__) / "under-a-file")},
        {"before": "import tempfile; tempfile.tempdir = 'toy/jit.py/under-a-file'"},
        {"before": "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500))"},
    ],
    ids=["no cache folder", "no temporary folder", "full disk"],
)
def test_with_nowhere_to_write_a_kernel_is_compiled_in_memory(toy, options):
    assert [toy.run(**options), toy.run(**options)] == ["100.0 compiled"] * 2


def test_numba_is_not_let_fall_back_on_pycache(toy):
    refuse = "import numba.core.caching as c; c.UserProvidedCacheLocator.from_function = lambda *_: None"
    assert toy.run(before=refuse) == "100.0 compiled"


class Pair(NamedTuple):
    first: object
    second: object


def test_values_of_one_kind_have_one_numba_type():
    table = np.zeros((4, 4))
    arrays = [
        table,
        table.T,
        table[::2],
        table[0],
        table[:, 0],
        table.astype("f4"),
        np.broadcast_to(table, (4, 4)),
    ]
    scalars = [1, 2**63, -(2**63), 1.0, True, np.int32(1), np.float64(1), np.True_, None, "a"]
    values = arrays + scalars
    values += [make((first, 1)) for first in values for make in (tuple, Pair._make)]
    types = {}
    for value in values:
        assert types.setdefault(jit._kind(value), numba.typeof(value)) == numba.typeof(value)


def test_threads_share_a_kernel():
    total = jit.kernel(lambda values: values.sum())
    with ThreadPoolExecutor(8) as pool:
        totals = pool.map(total, [np.ones(100, dtype=kind) for kind in ("f8", "f4", "i8", "i2") * 4])
    assert set(totals) == {100}


def test_the_folders_left_out_of_the_digest_are_layers_above_all_the_others():
    settings = tomllib.loads((Path(__file__).parent.parent / "pyproject.toml").read_text(encoding="utf-8"))
    (contract,) = (one for one in settings["tool"]["importlinter"]["contracts"] if one["type"] == "layers")
    left_out = jit._ABOVE_KERNELS - {"_study"}  # That one holds the wheel's copy of the workflow.
    assert set(contract["layers"][: len(left_out)]) == left_out
