import platform
import subprocess
import sys

import llvmlite.binding as llvm

BENCHMARKS = (
    "gp",
    "selection",
    "networks",
    "gymnasium",
    "counting",
    "ppo",
    "scaling",
    "pages",
    "live",
    "interfaces",
    "workers",
    "course",
    "bounds",
)


def main(names: list[str]) -> None:
    if unknown := [name for name in names if name not in BENCHMARKS]:
        print(f"There is no benchmark {unknown[0]!r}. Choose from: {', '.join(BENCHMARKS)}.", file=sys.stderr)
        sys.exit(2)
    print(f"Processor: {processor()}.")
    for name in names or BENCHMARKS:
        print(f"\n== {name} ==", flush=True)
        # In a process of its own, since some set up Django, each in its own way.
        if status := subprocess.call([sys.executable, "-c", f"from benchmarks.{name} import main; main()"]):
            sys.exit(status)


def processor() -> str:
    features = llvm.get_host_cpu_features()
    vectors = next((name for name in ("avx512bw", "avx2", "neon") if features.get(name)), "basic vectors")
    return f"{llvm.get_host_cpu_name()} ({platform.machine()}, {vectors})"


if __name__ == "__main__":
    main(sys.argv[1:])
