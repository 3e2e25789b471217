#!/usr/bin/env python3
"""Times oresight on an NVIDIA GPU beside torch.compile, CuPy's labelling and the machine's limits, in one run.

Usage: torch_peer.py ORESIGHT RECORDING RECIPE

It needs PyTorch, CuPy, OpenCV and PyYAML. The recording has front/N.bmp and back/N.bmp. The recipe has a cube of
r,g,b rows, a front mask of the frame's size, and the default presence. Every pair must give oresight's numbers.
For mosaics only the limits are timed.
"""

import json
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import cupy
import cupyx.scipy.ndimage
import cv2
import numpy
import torch
import yaml

STEP = 4
THRESHOLD = 15
PAIRS = 24

Pair = Sequence[torch.Tensor]


def eroded(bits: torch.Tensor) -> torch.Tensor:
    return bits[:-1, :-1] & bits[:-1, 1:] & bits[1:, :-1] & bits[1:, 1:]


class Peer:
    def __init__(self, recipe: dict[str, Any], folder: Path) -> None:
        rows = numpy.loadtxt(folder / recipe["cube"], str, delimiter=",", skiprows=1)
        red, green, blue = rows[:, :3].astype(int).T
        table = numpy.zeros(1 << 24, numpy.uint8)
        kinds = numpy.unique(rows[:, 3], return_inverse=True)[1] if "cube_classes" in recipe else 0
        table[blue | green << 8 | red << 16] = kinds + 1
        self.classes = int(table.max())
        self.table = torch.from_numpy(table).cuda()
        self.mask = torch.from_numpy(cv2.imread(str(folder / recipe["mask"])).any(axis=2)).cuda()
        self.has_pieces = "pieces" in recipe
        self.compiled = torch.compile(self.measure)

    def counted(self, frame: torch.Tensor, kept: torch.Tensor | bool) -> torch.Tensor:
        """Each cell's pixels by class where there are pieces, and else the frame's sum."""
        levels = frame.int()
        kinds = self.table[levels[..., 0] | levels[..., 1] << 8 | levels[..., 2] << 16]
        counts = ~eroded(~eroded((kinds > 0) & kept))
        if not self.has_pieces:
            return counts.sum()
        kinds = kinds * torch.nn.functional.pad(counts, (1, 1, 1, 1))
        cells = kinds.view(len(kinds) // STEP, STEP, -1, STEP)
        return torch.stack([(cells == kind + 1).sum((1, 3), dtype=torch.uint8) for kind in range(self.classes)])

    def measure(self, front: torch.Tensor, back: torch.Tensor) -> tuple[torch.Tensor, ...]:
        solid = eroded((front[::STEP, ::STEP, 0] > THRESHOLD) & self.mask[::STEP, ::STEP])
        rows = torch.arange(len(solid), device=solid.device)[:, None]
        spans = torch.where(solid, rows, 0).amax(0) - torch.where(solid, rows, len(solid)).amin(0)
        in_front, behind = self.counted(front, self.mask), self.counted(back, True)
        totals = torch.stack([in_front.sum(), behind.sum(), solid.sum(), spans.max().clamp(min=0)])
        return totals, solid, in_front, behind

    def inspect(self, pair: Pair) -> torch.Tensor:
        totals, solid = self.compiled(*pair)[:2]
        if self.has_pieces:
            cupyx.scipy.ndimage.label(cupy.from_dlpack(solid))
        return totals


def ms_a_pair(run_round: Callable[[], object]) -> float:
    times = []
    for _ in range(30):
        start = time.perf_counter()
        run_round()
        torch.cuda.synchronize()
        times.append(time.perf_counter() - start)
    return 1000 * statistics.median(times) / PAIRS


def from_host(on_host: list[Pair], on_device: list[Pair], work: Callable[[Pair], object], share: int = 1) -> float:
    """Copies the first 1/`share` of each frame on a stream of its own, while earlier pairs are worked on."""
    copying = torch.cuda.Stream()

    def run_round() -> None:
        copied = []
        with torch.cuda.stream(copying):
            for sources, targets in zip(on_host, on_device):
                for source, target in zip(sources, targets):
                    rows = len(source) // share
                    target[:rows].copy_(source[:rows], non_blocking=True)
                copied.append(copying.record_event())
        for pair, event in zip(on_device, copied):
            event.wait()
            work(pair)

    return ms_a_pair(run_round)


def as_one_graph(work: Callable[[], object]) -> float:
    """Without the host's time for the launches."""
    work()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        work()
    return ms_a_pair(graph.replay)


def main(program: str, recording: Path, recipe_file: Path) -> None:
    def oresight(command: str, *options: str) -> list[dict[str, Any]]:
        common = [str(recording), "--recipe", str(recipe_file), "--backend", "opencl", "--format", "jsonl"]
        lines = subprocess.check_output([program, command, *common, *options], text=True).splitlines()
        return [json.loads(line) for line in lines]

    def read(side: str, name: str) -> torch.Tensor:
        return torch.from_numpy(cv2.imread(str(recording / side / f"{name}.bmp"), cv2.IMREAD_UNCHANGED))

    def report(case: str, peer: str, peer_ms: float) -> None:
        print(f"{case:<8}{ours[case]:7.4f} ms a pair   {peer:<35}{peer_ms:7.4f} ms   ratio {peer_ms / ours[case]:.2f}")

    ours = {row["case"]: row["ms_per_pair"] for row in oresight("bench", "--case", "memory,device")}
    distinct = oresight("replay")
    results = [distinct[number % len(distinct)] for number in range(PAIRS)]
    on_host: list[Pair] = [[read(side, row["frame"]).pin_memory() for side in ("front", "back")] for row in results]
    on_device: list[Pair] = [[frame.cuda() for frame in pair] for pair in on_host]
    print(torch.cuda.get_device_name())
    report("memory", "copying every byte", from_host(on_host, on_device, len))
    report("memory", "copying half of them", from_host(on_host, on_device, len, 2))
    words = torch.cat([frame.flatten() for pair in on_device for frame in pair]).view(torch.int64)
    report("device", "reading every byte", as_one_graph(words.sum))
    if on_host[0][0].ndim == 2:
        return

    peer = Peer(yaml.safe_load(recipe_file.read_text()), recipe_file.parent)
    for row, pair in zip(results, on_device):
        if peer.inspect(pair).tolist() != [row[name] for name in ("sum_front", "sum_back", "area", "span")]:
            sys.exit(f"the peer and oresight differ on pair {row['frame']}")
    name = "torch.compile and CuPy's labelling" if peer.has_pieces else "torch.compile"
    report("memory", name, from_host(on_host, on_device, peer.inspect))
    report("device", "torch.compile", ms_a_pair(lambda: [peer.compiled(*pair) for pair in on_device]))
    report("device", "the same as one CUDA graph", as_one_graph(lambda: [peer.compiled(*pair) for pair in on_device]))


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    main(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3]))
