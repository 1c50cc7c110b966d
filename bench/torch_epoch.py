"""Trains an autoencoder on bytes for one epoch with PyTorch, and prints the time and the held-out error."""

import json
import sys
import time

import numpy as np
import torch


def train(pixels: torch.Tensor, k: int, hidden: int, batch: int) -> float:
    """Returns the mean squared error of a tenth of the rows, after an epoch on the others."""
    order = torch.randperm(len(pixels))
    held, training = order[: len(pixels) // 10], order[len(pixels) // 10 :]
    columns = pixels.shape[1]
    linear, relu = torch.nn.Linear, torch.nn.ReLU
    network = torch.nn.Sequential(
        linear(columns, hidden), relu(), linear(hidden, k), linear(k, hidden), relu(), linear(hidden, columns)
    )
    # The fused step, and converting one batch at a time, are PyTorch's fastest ways here.
    adam = torch.optim.Adam(network.parameters(), lr=0.002, fused=True)
    for rows in training.split(batch):
        x = pixels.index_select(0, rows).float().div_(255)
        adam.zero_grad()
        torch.nn.functional.mse_loss(network(x), x).backward()
        adam.step()
    squares = 0.0
    with torch.no_grad():
        for rows in held.split(batch):
            x = pixels.index_select(0, rows).float().div_(255)
            squares += torch.nn.functional.mse_loss(network(x), x, reduction="sum").item()
    return float(squares * 255**2 / len(held) / columns)


if __name__ == "__main__":
    torch.manual_seed(0)
    sizes = [int(text) for text in sys.argv[2:]]
    train(torch.zeros(1000, 784, dtype=torch.uint8), *sizes)  # PyTorch imports much on first use
    data = torch.from_numpy(np.load(sys.argv[1]))
    start = time.perf_counter()
    mse = train(data, *sizes)
    print(json.dumps({"seconds": time.perf_counter() - start, "values": [mse]}))
