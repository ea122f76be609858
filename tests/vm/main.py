"""Boots a Debian system for each architecture, and runs the guest_*.py modules in it.

The machines are emulated in software and have no network device. Their disks are thrown away.
"""

import argparse
import concurrent.futures
import hashlib
import os
import platform
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections import namedtuple
from pathlib import Path

from tests.run import SOURCE, report

Architecture = namedtuple("Architecture", "processor console qemu_options")
ARCHITECTURES = {
    "amd64": Architecture("x86_64", "ttyS0", ["-machine", "q35", "-cpu", "qemu64"]),
    "arm64": Architecture("aarch64", "ttyAMA0", ["-machine", "virt", "-cpu", "cortex-a72"]),
}
PROGRAMS = ("bin/cmdcheck", "bin/polc", "bin/polrun", "libexec/cmdcheck/polrun-proxy",
            "libexec/cmdcheck/polrun-self-test", "tests/tools/older_kernel")
FETCH = SOURCE / "tests/vm/fetch"
START = ("mount -t devtmpfs dev /dev; until test -e /dev/nvme0n2; do sleep 1; done; "
         "mount --mkdir /dev/nvme0n2 /mnt; exec /mnt/source/tests/vm/init")
BOOT_TIMEOUT = 1500


def output_of(*command):
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout.strip()


def make(*words):
    """It keeps the descriptors of make's job server open."""
    subprocess.run([os.environ.get("MAKE", "make"), "-s", "--no-print-directory", *words],
                   check=True, close_fds=False, stdout=subprocess.DEVNULL)


def is_native(name):
    return name == output_of("dpkg", "--print-architecture")


def obstacle(name):
    processor = ARCHITECTURES[name].processor
    if sys.platform != "linux" or platform.freedesktop_os_release()["ID"] != "debian":
        return "the kernels come from Debian's apt sources, and this system isn't Debian"
    needed = [f"qemu-system-{processor}", "mke2fs", "depmod",
              "dpkg-shlibdeps" if is_native(name) else f"{processor}-linux-gnu-gcc"]
    missing = [program for program in needed if not shutil.which(program)]
    return missing and f"not installed: {', '.join(missing)}"


def fetch_system(name, cache):
    folder = cache / f"debian-{name}-{hashlib.sha256(FETCH.read_bytes()).hexdigest()[:8]}"
    if not (folder / "root.img").exists():
        for outdated in cache.glob(f"debian-{name}-*"):
            shutil.rmtree(outdated)
        subprocess.run([FETCH, name, folder], check=True)
    return folder


def cross_build(name, native, system):
    """The generators can't run when built for another processor, so the native ones serve."""
    triple, build = f"{ARCHITECTURES[name].processor}-linux-gnu", native / "vm" / name
    libraries, describe = system / "libraries/usr", native / "tools/describe"
    (build / "gen/analyzer/catalogue/builtin.c").unlink(missing_ok=True)
    make(f"BUILD={build}", f"CC={triple}-gcc", f"AR={triple}-ar", "STRICT=1", "SANITIZE=",
         f"CPPFLAGS=-idirafter {libraries}/include -idirafter {libraries}/include/{triple}",
         f"LDFLAGS=-L{libraries}/lib/{triple}", f"DESCRIBE={describe}", f"--old-file={describe}",
         f"DEFAULT_BUNDLE={native}/gen/default.bundle", f"--old-file={native}/gen/default.bundle",
         f"PROXY_FILTERS={native}/gen/proxy_filters.c", *(build / each for each in PROGRAMS))
    return build


def fill_disk(folder, name, native, system, tests):
    """What the guest finds in /mnt. Returns the modules that it will run, in their order."""
    build = native if is_native(name) else cross_build(name, native, system)
    for program in PROGRAMS:
        (folder / "build" / program).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(build / program, folder / "build" / program)
    shutil.copytree(SOURCE / "tests", folder / "source/tests")
    tests = tests or ["tests.vm.guest_no_modules", "tests.vm.guest_chat",
                      *(["tests.vm.guest_root"] if is_native(name) else [])]
    if "tests.vm.guest_root" in tests:
        make("deb", f"BUILD={native}")
        shutil.copy(max(native.glob("*.deb"), key=os.path.getmtime), folder / "cmdcheck.deb")
    (folder / "modules").write_text(" ".join(tests))
    subprocess.run(["chmod", "-R", "a+rX", folder], check=True)
    return tests


def boot(name, system, disk, log):
    """Returns what the machine printed."""
    processor, console, options = ARCHITECTURES[name]
    command = [f"qemu-system-{processor}", *options, "-accel", "tcg", "-smp", "1", "-m", "1024",
               "-nodefaults", "-nic", "none", "-display", "none", "-serial", "stdio", "-no-reboot",
               "-device", "nvme,serial=disks", "-kernel", system / "kernel", "-append",
               f"console={console} quiet loglevel=1 panic=-1 mitigations=off cryptomgr.notests "
               f'root=/dev/nvme0n1 rootwait rw init=/bin/sh -- -c "{START}"']
    for index, image in enumerate((system / "root.img", disk)):
        command += ["-drive", f"file={image},format=raw,if=none,id=disk{index},snapshot=on",
                    "-device", f"nvme-ns,drive=disk{index}"]
    log.parent.mkdir(exist_ok=True)
    with log.open("w") as output:
        try:
            subprocess.run(command, stdin=subprocess.DEVNULL, stdout=output, stderr=output,
                           timeout=BOOT_TIMEOUT)
        except subprocess.TimeoutExpired:
            print("\nThe machine timed out.", file=output)
    return log.read_text(errors="replace")


def examine(name, build, cache, tests):
    """Returns how many tests passed, failed and were skipped, for each module."""
    if why := obstacle(name):
        return [report(name, 0, f"ok # SKIP {why}\n")]
    system, log = fetch_system(name, cache), build / f"vm/{name}.log"
    with tempfile.TemporaryDirectory() as scratch:
        files, disk = Path(scratch, "files"), Path(scratch, "disk.img")
        tests = fill_disk(files, name, build, system, tests)
        output_of("mke2fs", "-q", "-t", "ext4", "-d", files, disk, "256M")
        start = time.monotonic()
        printed = boot(name, system, disk, log)
    kernel = re.search(r"^== kernel (.*)", printed, re.M)
    print(f"{name}: {kernel[1] if kernel else 'no kernel'} ran for "
          f"{time.monotonic() - start:.0f} s; its output is in {log}", flush=True)
    parts = [re.search(rf"^== begin {test}\n(.*)^== end {test} (\d+)$", printed, re.M | re.S)
             for test in tests]
    return [report(f"{name} {test}", int(part[2]), part[1]) if part else
            report(f"{name} {test}", "no result", re.sub(r"(?m)^(not )?ok", "", printed[-2000:]))
            for test, part in zip(tests, parts)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("cache", type=Path)
    parser.add_argument("only", nargs="*", help=" or ".join(ARCHITECTURES))
    parser.add_argument("--tests", nargs="*", help="modules to run in place of the usual ones")
    options = parser.parse_args()
    if set(options.only) - set(ARCHITECTURES):
        parser.error(f"ONLY takes {' or '.join(ARCHITECTURES)}")
    os.environ["PATH"] += ":/usr/sbin:/sbin"
    with concurrent.futures.ThreadPoolExecutor(os.cpu_count()) as pool:
        results = pool.map(lambda name: examine(name, options.build, options.cache, options.tests),
                           options.only or ARCHITECTURES)
        counts = [count for result in results for count in result]
    passed, failed, skipped = map(sum, zip(*counts))
    print(f"{passed} passed, {failed} failed, {skipped} skipped")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
