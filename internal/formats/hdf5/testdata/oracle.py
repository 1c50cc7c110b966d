"""Writes HDF5 files with h5py, and lists what h5py reads in them.

    oracle.py made FOLDER      every feature, at sizes that make the indexes deep
    oracle.py seeds FOLDER     the small files that are kept beside this script
    oracle.py list FOLDER FILE...

Each file gets a listing, FOLDER/NAME.txt, with a line for each array: its path,
its shape, and the CRC-32 of its values as float64 or as strings that end in a zero.
"""

import sys
import zlib
from pathlib import Path

import h5py
import numpy as np

random = np.random.default_rng(1)
TEXT = h5py.string_dtype()
known = {}  # values of data sets that h5py is slow to read


def lines(file, path, values):
    values = np.asarray(values)
    if values.dtype.names:
        for name in values.dtype.names:
            yield from lines(file, f"{path}.{name}", values[name])
        return
    items = list(values.flat) if values.dtype.kind in "OSU" else []
    if values.dtype.kind in "iufb" and values.dtype.itemsize <= 8:
        numbers = values.astype("<f8")
        data = np.where(np.isnan(numbers), np.inf, numbers).tobytes()
    elif items and isinstance(items[0], h5py.Reference):
        data = b"".join(b"%d\0" % (len(file[r].attrs) if r else -1) for r in items)
    elif values.dtype.kind in "OSU" and all(isinstance(s, (bytes, str)) for s in items):
        data = b"".join((s.encode(errors="surrogateescape") if isinstance(s, str) else s) + b"\0" for s in items)
    else:
        return
    yield f"{path} [{' '.join(map(str, values.shape))}] {zlib.crc32(data):08x}\n"


def listing(source, folder):
    found = []
    with h5py.File(source) as file:

        def visit(_, item):
            found.append(f"{item.name}\n")
            for name in item.attrs:
                if not isinstance(value := item.attrs[name], h5py.Empty):
                    found.extend(lines(file, f"{item.name}@{name}", value))
            if isinstance(item, h5py.Dataset) and item.shape is not None and not item.name.startswith("/refused"):
                found.extend(lines(file, item.name, known[item.name] if item.name in known else item[()]))

        visit("", file)
        file.visititems(visit)
    (folder / f"{source.name}.txt").write_text("".join(sorted(found)), encoding="utf-8")


def counts(*shape, dtype="i4"):
    return random.poisson(3, shape).astype(dtype)


def low_level(group, name, values, prepare):
    settings = h5py.h5p.create(h5py.h5p.DATASET_CREATE)
    settings.set_obj_track_times(False)
    prepare(settings)
    space = h5py.h5s.create_simple(values.shape)
    made = h5py.h5d.create(group.id, name.encode(), h5py.h5t.py_create(values.dtype), space, settings)
    made.write(h5py.h5s.ALL, h5py.h5s.ALL, values)


def types(file, n):
    file["bool"] = counts(n) > 2
    file["enum"] = counts(n).clip(0, 2).astype(h5py.enum_dtype({"B": 0, "NK": 1, "T": 2}, ">i2"))
    file["fixed"] = np.array([b"", b"CD4", b"MT-ND1"] * n)
    words = file.create_dataset("words", (2 * n,), TEXT, chunks=(n // 2,), compression="gzip")
    for i in random.permutation(2 * n)[:n]:
        words[i] = "é" * (i % 40)
    inner = [("x", "f2"), ("y", "u1", (2,))]
    table = np.zeros(n, [("id", "S3"), ("n", ">i8"), ("pca", "f4", (2, 3)), ("ok", "?"), ("in", inner, (2,)), ("s", TEXT)])
    table["id"], table["n"], table["pca"], table["ok"], table["s"] = "ab", counts(n), counts(n, 2, 3), counts(n) > 2, "cell"
    table["in"]["x"], table["in"]["y"] = counts(n, 2), counts(n, 2, 2)
    file.create_dataset("table", data=table, chunks=(3,), compression="lzf")
    file["named"] = np.dtype(">f4")
    file.create_dataset("of_named", data=counts(n), dtype=file["named"])
    file.attrs.create("of_named", [1.5, 2], dtype=file["named"])
    file["words"].attrs.update(text="csr_matrix", shape=(2, 3))
    file.attrs["references"] = np.array([file["words"].ref, h5py.Reference()], h5py.ref_dtype)
    file["soft"] = h5py.SoftLink("/words")


def layouts(file, n):
    low_level(file, "compact", counts(3, 4), lambda s: s.set_layout(h5py.h5d.COMPACT))
    low_level(file, "implicit", counts(7, 5), lambda s: (s.set_chunk((2, 3)), s.set_alloc_time(h5py.h5d.ALLOC_TIME_EARLY)))
    file.create_dataset("single", data=counts(9, 4), chunks=(9, 4), compression="gzip", shuffle=True, fletcher32=True)
    file.create_dataset("fixed_array", data=counts(n, 7), chunks=(2, 3), maxshape=(n + 5, 12), compression="lzf")
    file.create_dataset("extensible", data=counts(3, 2 * n, dtype="i8"), chunks=(2, 1), maxshape=(5, None))
    file.create_dataset("tree", data=counts(n, 5, dtype="f8"), chunks=(1, 2), maxshape=(None, None), shuffle=True)
    file.create_dataset("holes", (9, 8), ">i2", chunks=(2, 3), fillvalue=-7)[3:5, 2:4] = 1


def crowd(group, n):
    for i in range(n):
        group[f"link {i}"] = h5py.SoftLink(f"/nothing/{i}") if i % 50 else group.create_group(f"group {i}")
    for i in range(min(n, 60)):
        group.attrs[f"attribute {i}"] = i


def refused(group):
    group.create_dataset("scale-offset", data=counts(8), scaleoffset=0)
    group.create_dataset("Blosc", (8,), "i4", compression=32001, allow_unknown_filter=True)
    group.create_dataset("external storage", (8,), "i4", external=[("other.bin", 0, 32)])
    group.create_virtual_dataset("virtual", h5py.VirtualLayout((8,), "i4"))
    group["complex"] = np.ones(2, "c8")
    group["opaque"] = np.void(b"ab")
    group.create_dataset("varying length", (2,), h5py.vlen_dtype("i4"))
    group.create_dataset("regions", (2,), h5py.regionref_dtype)
    group["external link"] = h5py.ExternalLink("other.h5", "/x")
    group["circle"] = h5py.SoftLink("/refused/circle")


def everything(file):
    types(file, 300)
    layouts(file, 700)
    crowd(file.create_group("crowd"), 400)
    crowd(file.create_group("ordered", track_order=True), 20)
    refused(file.create_group("refused"))
    file["ordered"].attrs["huge"] = counts(9000, dtype="f8")
    file["ordered/loop"] = file["/"]
    for i in range(170):  # a heap so large that its table has tables
        file["ordered"].attrs[f"long {i}"] = counts(900)
    for kind in "i1 u1 i2 u2 i4 u4 i8 u8 f2 f4 f8".split():
        for order in "<>":
            values = np.frombuffer(random.bytes(1000), order + kind)
            file.create_dataset(order + kind, data=values, chunks=(43,), shuffle=True, fletcher32=True)
    file["scalar"], file["nothing"], file["null"] = 2.5, np.zeros((0, 3)), h5py.Empty("f4")
    file["long"], file["wide"] = counts(70, 2001), counts(2, 70001, dtype=">f8")
    file.create_dataset("never", (4, 3), "f4", fillvalue=np.nan)
    file.create_dataset("never_chunked", (4, 3), [("a", "i2", (2,)), ("b", "S2")], chunks=(2, 2))
    file.create_dataset("cube", data=counts(9, 10, 11), chunks=(4, 3, 5), maxshape=(9, 12, None), compression="gzip")
    file.create_dataset("tree_bare", data=counts(9, 9), chunks=(2, 2), maxshape=(None, None))
    file.create_dataset("single_bare", data=counts(9, 4), chunks=(9, 4))
    file.create_dataset("shrunk", data=counts(900), chunks=(3,), maxshape=(None,)).resize((301,))
    file["shrunk"].resize((600,))
    mixed = np.concatenate([counts(60000), np.zeros(9000, "i4"), np.arange(70000, dtype="i4"), random.integers(2**31, size=9000)])
    for name, options in dict(gzip=dict(compression=1), lzf=dict(compression="lzf"), bare={}).items():
        for shuffle in False, True:
            file.create_dataset(f"{name} {shuffle}", data=mixed, dtype="i4", chunks=(4001,), shuffle=shuffle, **options)
    low_level(file, "sum_first", counts(99, dtype="f8"), lambda s: (s.set_chunk((20,)), s.set_fletcher32(), s.set_shuffle(), s.set_deflate(4)))
    for name, size, limit in ("pages", 5000, 5000), ("far_pages", 140000, None):
        values = known["/" + name] = np.full(size, 9, "u1")
        paged = file.create_dataset(name, (size,), "u1", chunks=(1,), maxshape=(limit,), fillvalue=9)
        for i in 0, 5, 300, size - 3000, size - 1:
            paged[i] = values[i] = i % 7


def small(path, libver, fill):
    creation, access = h5py.h5p.create(h5py.h5p.FILE_CREATE), h5py.h5p.create(h5py.h5p.FILE_ACCESS)
    creation.set_obj_track_times(False)
    access.set_libver_bounds(libver, h5py.h5f.LIBVER_LATEST)
    access.set_meta_block_size(0)
    with h5py.File(h5py.h5f.create(bytes(path), fcpl=creation, fapl=access)) as file:
        fill(file)
    return path


def made(folder):
    for name, options in dict(
        earliest=dict(libver="earliest"), latest=dict(libver="latest"), block=dict(libver="v108", userblock_size=1024)
    ).items():
        with h5py.File(folder / f"{name}.h5", "w", **options) as file:
            if name == "block":
                types(file, 6), layouts(file, 6)
            else:
                everything(file)
        yield folder / f"{name}.h5"
    creation = h5py.h5p.create(h5py.h5p.FILE_CREATE)
    creation.set_sizes(4, 4)
    with h5py.File(h5py.h5f.create(bytes(folder / "narrow.h5"), fcpl=creation)) as file:
        layouts(file, 6)
        file["text"] = ["a", "bc"]
    yield folder / "narrow.h5"


def seeds(folder):
    old, new = h5py.h5f.LIBVER_EARLIEST, h5py.h5f.LIBVER_LATEST
    yield small(folder / "old.h5", old, lambda f: types(f, 6))
    yield small(folder / "types.h5", new, lambda f: (types(f, 6), crowd(f.create_group("crowd"), 10)))
    yield small(folder / "layouts.h5", new, lambda f: layouts(f, 8))


if __name__ == "__main__":
    command, target, *files = sys.argv[1:]
    np.seterr(invalid="ignore")
    for written in map(Path, files) if command == "list" else dict(made=made, seeds=seeds)[command](Path(target)):
        listing(written, Path(target))
