"""Writes the small files in hdf5/, with anndata and h5py. All hold the matrix COUNTS."""

from pathlib import Path

import anndata
import h5py
import numpy as np
import pandas as pd
import scipy.sparse

FOLDER = Path(__file__).with_name("hdf5")
COUNTS = np.array([[1, 0, 2], [0, 0, 0], [3, 4, 0], [0, 5, 6], [0, 0, 7]])
BARCODES = ["AA-1", "AC-1", "AG-1", "AT-1", "CA-1"]
TYPES = ["Gene Expression", "Gene Expression", "Antibody Capture"]


def annotated():
    obs = pd.DataFrame(
        {
            "type": pd.Categorical(["B", None, "T é", "B", "B"]),
            "dose": pd.Categorical([10, 20, 10, 10, 20]),
            "reads": np.array([1, 2, 3, 4, 2**63 + 1], np.uint64),
            "mito": np.array([0.1, np.nan, 2, 3, 4], np.float32),
            "alive": [True, False, True, True, True],
            "age": pd.array([-1, None, 3, 4, 5], "Int32"),
        },
        index=BARCODES,
    )
    cells = anndata.AnnData(scipy.sparse.csr_matrix(COUNTS, dtype=np.float32), obs, pd.DataFrame(index=["A", "B", "A"]))
    cells.raw = anndata.AnnData(np.hstack([COUNTS, COUNTS[:, :1]]).astype(np.uint8), var=pd.DataFrame(index=list("ABCD")))
    cells.layers["columns"] = scipy.sparse.csc_matrix(COUNTS, dtype=np.int32)
    # The entries of the first row are out of order, and one comes in two parts.
    parts = ([1.5, 1, 0.5, 3, 4, 5, 6, 7], [2, 0, 2, 0, 1, 1, 2, 2], [0, 3, 3, 5, 7, 8])
    cells.layers["unsorted"] = scipy.sparse.csr_matrix(parts, shape=COUNTS.shape)
    cells.obsm["X_pca"] = COUNTS[:, :2].astype(np.float32)
    cells.write_h5ad(FOLDER / "cells.h5ad")
    with h5py.File(FOLDER / "cells.h5ad", "r+") as file:
        anndata.io.write_elem(file["layers"], "tiles", 1.0 * COUNTS, dataset_kwargs={"chunks": (2, 2), "compression": "gzip"})

    var = pd.DataFrame({"feature_types": pd.Categorical(TYPES)}, index=list("ABC"))
    anndata.AnnData(obs=obs[[]], var=var, layers={"counts": 1.0 * COUNTS}).write_h5ad(FOLDER / "no_x.h5ad")


def cellxgene():
    var = pd.DataFrame({"feature_name": pd.Categorical(["MT-A", "B", "B"])}, index=["ENSG01", "ENSG02", "ENSG03"])
    anndata.AnnData(COUNTS.astype(np.float32), var=var).write_h5ad(FOLDER / "cellxgene.h5ad")


def cell_ranger():
    falling = scipy.sparse.csr_matrix(COUNTS[:, ::-1])
    with h5py.File(FOLDER / "v3.h5", "w", libver="v108") as file:
        group = file.create_group("matrix")
        group["data"], group["indptr"] = falling.data.astype(np.int32), falling.indptr.astype(np.int64)
        group["indices"], group["shape"] = 2 - falling.indices.astype(np.int64), np.array([3, 5], np.int32)
        group["barcodes"] = np.array(BARCODES, "S")
        for name, texts in {"name": list("ABC"), "feature_type": TYPES, "genome": ["GRCh38", "mm10", ""]}.items():
            group[f"features/{name}"] = np.array(texts, "S")


def plain():
    with h5py.File(FOLDER / "one.h5", "w", libver="v108") as file:
        file["x"] = [[1.5, 2], [0, 1]]
    with h5py.File(FOLDER / "packed.h5", "w", libver="v108") as file:
        for name, (stored, attributes) in {
            "kelvin": (np.int16([[-4, 2], [-32767, 0]]), {"scale_factor": 0.25, "add_offset": 280.0, "_FillValue": np.int16(-32767)}),
            "unsigned": (np.int8([[-2, 2], [-1, 0]]), {"_Unsigned": np.bytes_("true"), "_FillValue": np.int8(-1)}),
            "shifted": (np.float32([[1.5, 2], [1e20, 0]]), {"add_offset": np.float32(-1), "missing_value": 1e20}),
            "each": (np.int16([[1, 2], [3, 4]]), {"scale_factor": [0.5, 2]}),
        }.items():
            file.create_dataset(name, data=stored, chunks=(2, 1)).attrs.update(attributes)
    with h5py.File(FOLDER / "several.h5", "w", libver="v108") as file:
        file["a b/counts"] = COUNTS.astype(">i2")
        file["cube"] = COUNTS.reshape(5, 1, 3).astype(np.float16)
        file["words"] = np.array([["a", "b"]], "S")
        file["filled"] = np.where(COUNTS == 0, -9, COUNTS).astype(np.int8)
        file["filled"].attrs.update({"_FillValue": np.int8(-9), "scale_factor": 0.5})
        for name, (encoding, indices, indptr) in {
            "outside": ("csr", [0, 2], [0, 1, 2]),
            "outside_columns": ("csc", [0, 2], [0, 1, 2]),
            "falling": ("csr", [0, 1], [0, 2, 1]),
            "short": ("csr", [0, 1], [0, 2]),
        }.items():
            group = file.create_group(f"broken/{name}")
            group.attrs.update({"encoding-type": f"{encoding}_matrix", "shape": [2, 2]})
            group["data"], group["indices"], group["indptr"] = [1.0, 2], indices, indptr
    with h5py.File(FOLDER / "cells.loom", "w", libver="v108") as file:
        file["matrix"], file["row_attrs/Gene"], file["col_attrs/CellID"] = COUNTS.T, list("ABC"), BARCODES


def netcdf():
    """The attributes are as netCDF4 writes them."""
    with h5py.File(FOLDER / "gaps.h5", "w", libver="v108") as file:
        file.attrs["_NCProperties"] = np.bytes_("version=2,netcdf=4.9.2,hdf5=1.14.3")
        for name, (stored, attributes) in {
            "default": (np.float32([[9.969209968386869e36, 2]]), {}),
            "default_packed": (np.int16([[-32767, 4]]), {"scale_factor": 0.5}),
            "default_unsigned": (np.uint16([[65535, 2]]), {}),
            "own_fill": (np.int16([[-1, -32767]]), {"_FillValue": np.int16(-1)}),
            "bytes": (np.uint8([[255, 2]]), {}),
            "text": (np.float32([[-999, 2]]), {"missing_value": np.bytes_("-999.")}),
            "range": (np.uint8([[0, 1, 100, 101]]), {"valid_range": np.uint8([1, 100]), "scale_factor": 0.5}),
            "range_unsigned": (np.int8([[1, -6, -5]]), {"valid_range": np.int8([0, -6]), "_Unsigned": np.bytes_("true")}),
            "least": (np.float64([[-1, 0]]), {"valid_min": 0.0}),
            "greatest": (np.float32([[0.1, 0.2]]), {"valid_max": 0.1}),
            "range_of_values": (np.int16([[-4, 2]]), {"valid_range": np.float32([185, 331]), "add_offset": 280.0}),
        }.items():
            file.create_dataset(name, data=stored).attrs.update(attributes)


def odd():
    with h5py.File(FOLDER / "odd.h5", "w", libver="v108") as file:
        records = np.zeros(5, [("id", "i4"), ("counts", "f4", (3,))])
        records["counts"] = COUNTS
        file["records"] = records
        file["codes"] = [[1, -1, -2]]
        file["codes"].attrs.update({"_FillValue": -1, "missing_value": [-1, -2]})
        for name, (main, layer) in {"twice": (2 * COUNTS, "X"), "none": (h5py.Empty("f"), "x")}.items():
            file[f"{name}/X"], file[f"{name}/layers/{layer}"] = main, COUNTS
            file[f"{name}/obs"] = np.array(BARCODES, [("index", "S4")])
            file[f"{name}/var"] = np.array(list("ABC"), [("index", "S1")])


if __name__ == "__main__":
    annotated()
    cellxgene()
    cell_ranger()
    plain()
    netcdf()
    odd()
