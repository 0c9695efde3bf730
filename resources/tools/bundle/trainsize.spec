# Build dist/TrainSize: uv run --group bundle pyinstaller -y resources/tools/bundle/trainsize.spec

import runpy
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_dynamic_libs, collect_submodules, copy_metadata

here = Path(SPECPATH)
root = here.parents[2]
shipped = root / "resources" / "trainsize_resources"
programs = {"trainsize": root / "main.py", "trainsize-cli": here / "cli.py"}

found = Analysis(
    [str(script) for script in programs.values()],
    pathex=[str(root), str(root / "engine"), str(root / "resources")],
    binaries=collect_dynamic_libs("lightgbm"),
    datas=[
        *((str(file), shipped.name) for file in shipped.glob("*.*") if file.suffix != ".py"),
        (str(root / "docs"), f"{shipped.name}/manual"),
        *collect_data_files("chardet"),
        *copy_metadata("trainsize", recursive=True),  # reports state the versions
    ],
    # These are loaded by name.
    hiddenimports=[
        *(f"matplotlib.backends.backend_{kind}" for kind in ("agg", "pdf", "svg")),
        *collect_submodules("trainsize_engine.questions"),
    ],
    hooksconfig={"matplotlib": {"backends": "Agg"}},
    excludes=[
        *("dask", "distributed", "tkinter"),
        *("hypothesis", "mpmath", "mypy", "odf", "openpyxl", "pytest", "setuptools"),
    ],
)
modules = PYZ(found.pure)
executables = [
    EXE(
        modules,
        [s for s in found.scripts if Path(s[1]) == script or Path(s[1]) not in programs.values()],
        name=name,
        exclude_binaries=True,
        console=name.endswith("-cli"),
    )
    for name, script in programs.items()
]
COLLECT(*executables, found.binaries, found.datas, name="TrainSize")

notices = runpy.run_path(str(here / "notices.py"))["notices"]
sources = [source for _, source, _ in (*found.pure, *found.binaries, *found.datas)]
Path(DISTPATH, "TrainSize", "THIRD-PARTY-NOTICES.txt").write_text(notices(sources), "utf-8")
