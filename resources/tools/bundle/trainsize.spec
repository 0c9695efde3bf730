# Build dist/TrainSize: uv run --group bundle pyinstaller -y resources/tools/bundle/trainsize.spec

import re
import runpy
import subprocess
import sys
from importlib.metadata import version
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
        *collect_data_files("docx", include_py_files=True),  # it finds its templates through them
        *copy_metadata("trainsize", recursive=True),  # reports state the versions
    ],
    # These are loaded by name.
    hiddenimports=[
        *(f"matplotlib.backends.backend_{kind}" for kind in ("agg", "pdf", "svg")),
        *collect_submodules("trainsize_engine.questions"),
        *collect_submodules("trainsize_engine.export"),
    ],
    hooksconfig={"matplotlib": {"backends": "Agg"}},
    excludes=[
        *("dask", "distributed", "tkinter"),
        *("hypothesis", "mpmath", "mypy", "odf", "openpyxl", "pytest", "setuptools"),
        *("statsmodels", "patsy", "formulaic", "xlwt", "pypdf", "pygments", "rich", "fsspec"),
        *("pyarrow.flight", "pyarrow._flight", "pyarrow.substrait", "pyarrow._substrait"),
        *(f"pyarrow._{remote}" for remote in ("s3fs", "gcsfs", "azurefs", "hdfs")),
        *("onnx.reference", "onnx.backend", "onnxruntime.transformers", "pandas.tests"),
        *(f"PySide6.Qt{part}" for part in ("Network", "Qml", "Quick", "Test", "DBus")),
    ],
)
# What the hooks bring along, and the program never loads.
unused = re.compile(
    r"Qt6?(Qml|Quick|Pdf|VirtualKeyboard|Network|EglF[Ss]|Test)|Qt/translations|PySide6/translations"
    r"|plugins/(tls|networkinformation|generic|egldeviceintegrations|platformthemes/libqgtk)"
    r"|arrow\w*_(flight|s3|gcs|azure)|pyarrow/(include|src|tests)/|\.(pyx|pxd|pxi|pyi|lib)$"
    r"|sample_data|sklearn/datasets/|libonnxruntime\.|opengl32sw"
)
found.binaries, found.datas = (
    [entry for entry in entries if not unused.search(Path(entry[0]).as_posix())]
    for entries in (found.binaries, found.datas)
)
icon = runpy.run_path(str(here / "icon.py"))["write_icon"](shipped / "icon.svg", Path(workpath, "icon.png"))
modules = PYZ(found.pure)
executables = [
    EXE(
        modules,
        [s for s in found.scripts if Path(s[1]) == script or Path(s[1]) not in programs.values()],
        name=name,
        exclude_binaries=True,
        icon=None if sys.platform == "linux" else icon,
        console=name.endswith("-cli"),
    )
    for name, script in programs.items()
]
notices = runpy.run_path(str(here / "notices.py"))["notices"]
sources = [source for _, source, _ in (*found.pure, *found.binaries, *found.datas)]
written = Path(workpath, "THIRD-PARTY-NOTICES.txt")
written.write_text(notices(sources), "utf-8")
inside = [(written.name, str(written), "DATA")] if sys.platform == "darwin" else []
folder = COLLECT(*executables, found.binaries, found.datas, inside, name="TrainSize")
Path(DISTPATH, "TrainSize", written.name).write_bytes(written.read_bytes())

# These carry their debugging symbols. Stripping all would break the libraries that wheels patch.
for pattern in ("libpython*", "typst/*.so", "pyreadstat/*.so", "kiwisolver/*.so", "fontTools/**/*.so"):
    for library in Path(DISTPATH, "TrainSize", "_internal").glob(pattern) if sys.platform == "linux" else ():
        subprocess.run(["strip", "--strip-unneeded", library], check=True)

if sys.platform == "darwin":
    study = {
        "CFBundleTypeName": "TrainSize study",
        "CFBundleTypeExtensions": ["trainsize"],
        "CFBundleTypeRole": "Editor",
    }
    BUNDLE(
        folder,
        name="TrainSize.app",
        icon=icon,
        version=version("trainsize"),
        # The last program is the one for terminals, which would make the app windowless.
        info_plist={"CFBundleDocumentTypes": [study], "LSBackgroundOnly": False},
    )
