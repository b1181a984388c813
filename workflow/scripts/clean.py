"""`make clean`: remove the study's untracked records and logs, and the studies under build/."""

from pathlib import Path

from tailsets.study.cleaning import clean

if __name__ == "__main__":
    clean(Path(), everything=False)
    for output in Path("build").glob("*"):
        clean(output, everything=True)
