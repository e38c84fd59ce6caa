"""One fit of Cyclum's network in PyTorch, with its published settings. Prints the seconds of training alone."""

import argparse
import time
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from torch import nn


class Cyclum(nn.Module):
    def __init__(self, genes: int, linear_dimensions: int) -> None:
        super().__init__()
        self.angle = nn.Sequential(
            *(nn.Linear(genes, 30), nn.Tanh(), nn.Dropout(0.1)),
            *(nn.Linear(30, 20), nn.Tanh(), nn.Dropout(0.1)),
            nn.Linear(20, 1),
        )
        self.linear = nn.Linear(genes, linear_dimensions)
        self.decoder = nn.Linear(linear_dimensions + 2, genes)

    def forward(self, cells: torch.Tensor) -> torch.Tensor:
        angle = self.angle(cells)
        decoded: torch.Tensor = self.decoder(torch.cat([self.linear(cells), angle.sin(), angle.cos()], dim=1))
        return decoded


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("matrix", type=Path, help="a CSV file of cells by genes, on a log scale")
    values = pd.read_csv(parser.parse_args().matrix, index_col=0).to_numpy(np.float32)
    cells = torch.from_numpy(np.ascontiguousarray((values - values.mean(axis=0)) / values.std(axis=0)))

    torch.set_num_threads(1)
    torch.manual_seed(1)
    network = Cyclum(cells.shape[1], 2)
    optimiser = torch.optim.Adam(network.parameters(), lr=2e-4, weight_decay=2e-4)
    start = time.perf_counter()
    for _ in range(1000):
        for batch in cells[torch.randperm(len(cells))].split(32):
            optimiser.zero_grad()
            nn.functional.mse_loss(network(batch), batch).backward()
            optimiser.step()
    print(time.perf_counter() - start)


if __name__ == "__main__":
    main()
