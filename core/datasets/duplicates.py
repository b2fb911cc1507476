"""Finds copies among fingerprints, in time that grows with their number and not its square."""

from collections.abc import Iterator

import numpy as np

from ..imaging.arrays import Array
from ..imaging.fingerprints import RINGS, VIEWS

WINDOW = 20
"""Rings compared. The other ten let a crop keep as little as 56% of each side."""
SHIFTS = RINGS - WINDOW + 1
MOST_DIFFERENT = 0.18
"""Share of bits. Copies differ in about 5%, and the nearest other photograph in about 35%."""
_ROUNDS = 48
_RIVALS = 4
_BATCH = 50_000


def _keys(views: Array, shifts: int, rings: Array, masks: Array) -> Array:
    """Some of each window's bits, gathered from several rings into one number."""
    keys = np.zeros((len(views), shifts), np.uint32)
    for ring, mask in zip(rings, masks, strict=True):
        keys |= views[:, ring : ring + shifts] & mask
    return keys.ravel()


def _differing_bits(crops: Array, crop: Array, wholes: Array, window: Array) -> Array:
    windows = np.lib.stride_tricks.sliding_window_view(wholes, WINDOW, axis=1)
    differences = crops[crop, :WINDOW] ^ windows[window // SHIFTS, window % SHIFTS]
    return np.bitwise_count(differences).sum(axis=1, dtype=np.uint16)


def _candidates(crops: Array, wholes: Array) -> Iterator[tuple[Array, Array]]:
    """Pairs that agree in a random few bits, which copies do in some round and others seldom."""
    rng = np.random.default_rng(0)
    bits = int(np.clip(np.log2(len(crops)) + 6, 12, 24))
    first = np.full(2**bits, -1, np.int32)
    for _ in range(_ROUNDS):
        # Neighbouring rings overlap, so a key takes its bits from rings well apart.
        rings = rng.integers(5) + np.arange(4) * 5
        dealt = rng.permutation(bits)
        masks = np.array([(1 << dealt[hand::4]).sum() for hand in range(4)], np.uint32)
        keys = _keys(crops, 1, rings, masks)
        # Shuffled, so that a crowded bucket shows other members in each round.
        order = np.argsort(keys.astype(np.int64) << 16 | rng.integers(2**16, size=len(keys)))
        ordered = np.append(keys[order], np.uint32(2**bits))
        starts = np.flatnonzero(np.diff(ordered[:-1], prepend=-1))
        first[ordered[starts]] = starts
        wanted = _keys(wholes, SHIFTS, rings, masks)
        place = first[wanted]
        first[keys] = -1
        window = np.flatnonzero(place >= 0)
        place = place[window]
        for _ in range(_RIVALS):
            for start in range(0, len(window), _BATCH):
                yield order[place[start : start + _BATCH]], window[start : start + _BATCH]
            more = ordered[place + 1] == wanted[window]
            window, place = window[more], place[more] + 1


def copies(crops: Array, wholes: Array) -> Array:
    """(pairs, 2) positions: a picture in `crops`, and one in `wholes` that it is or is cut from.

    Both are `fingerprints.words`. Of many copies of one picture, enough pairs to link them all.
    """
    found = [np.empty(0, np.int64)]
    if len(crops) and len(wholes):
        same, count = crops is wholes, len(wholes)
        crops, wholes = crops.reshape(-1, RINGS), wholes.reshape(-1, RINGS)
        for crop, window in _candidates(crops, wholes):
            if same:
                other = crop // VIEWS != window // (SHIFTS * VIEWS)
                crop, window = crop[other], window[other]
            close = _differing_bits(crops, crop, wholes, window) <= MOST_DIFFERENT * WINDOW * 32
            found.append(crop[close] // VIEWS * count + window[close] // (SHIFTS * VIEWS))
        return np.stack(np.divmod(np.unique(np.concatenate(found)), count), axis=1)
    return np.empty((0, 2), np.int64)


def components(count: int, pairs: Array) -> Array:
    """For each of `count` things, the first of those that the pairs link it to."""
    if (pairs[:, 0] == pairs[:, 1]).all():  # spares a lone upload the import of SciPy
        return np.arange(count)
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    links = coo_array((np.ones(len(pairs), bool), tuple(pairs.T)), (count, count))
    numbers = connected_components(links, directed=False)[1]
    return np.unique(numbers, return_index=True)[1][numbers]


def duplicate_groups(prints: Array) -> Array:
    """For each picture, the position of the first that it is a copy of, or its own."""
    if not len(prints):
        return np.empty(0, np.int64)
    rows = np.ascontiguousarray(prints).reshape(len(prints), -1)
    _, first, same = np.unique(rows.view(f"V{rows[0].nbytes}")[:, 0], True, True)
    distinct = prints[first]
    identical = np.stack([np.arange(len(prints)), first[same]], axis=1)
    return components(len(prints), np.concatenate([identical, first[copies(distinct, distinct)]]))
