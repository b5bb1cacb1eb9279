"""A hash table from 64-bit keys to values that are not 0, and the hash of a string's characters."""

from cpython.mem cimport PyMem_Calloc, PyMem_Free
from libc.stdint cimport uint64_t

cdef extern from *:
    """
    #ifdef __GNUC__
    #define fetch_early(address) __builtin_prefetch(address)
    #else
    #define fetch_early(address)
    #endif
    """
    void fetch_early(const void *address) noexcept


cdef struct Slot:
    uint64_t key, value


cdef struct Table:  # All zeros is an empty table.
    Slot *slots
    size_t size, filled


cdef inline uint64_t mix(uint64_t key, uint64_t item) noexcept:
    key = (key ^ item) * <uint64_t>0x9E3779B97F4A7C15ULL
    return key ^ (key >> 32)


cdef inline Slot *_place(const Table *table, uint64_t key) noexcept:
    cdef size_t place = key & (table.size - 1)
    while table.slots[place].value and table.slots[place].key != key:
        place = (place + 1) & (table.size - 1)
    return &table.slots[place]


cdef inline uint64_t find(const Table *table, uint64_t key) noexcept:
    """The value, or 0."""
    return _place(table, key).value if table.size else 0


cdef inline void expect(const Table *table, uint64_t key) noexcept:
    """Start to fetch what `find` will read. Many fetches together take little longer than one."""
    if table.size:
        fetch_early(&table.slots[key & (table.size - 1)])


cdef inline int insert(Table *table, uint64_t key, uint64_t value) except -1:
    """A table takes at most 64 bytes for each key, or 4 kB."""
    cdef Table larger
    cdef Slot *slot
    cdef size_t place
    if 2 * table.filled >= table.size:
        larger.size, larger.filled = 2 * table.size if table.size else 256, table.filled
        larger.slots = <Slot *>PyMem_Calloc(larger.size, sizeof(Slot))
        if larger.slots == NULL:
            raise MemoryError
        for place in range(table.size):
            if table.slots[place].value:
                _place(&larger, table.slots[place].key)[0] = table.slots[place]
        PyMem_Free(table.slots)
        table[0] = larger
    slot = _place(table, key)
    table.filled += not slot.value
    slot.key, slot.value = key, value
    return 0


cdef inline void clear(Table *table) noexcept:
    PyMem_Free(table.slots)
    table.slots, table.size, table.filled = NULL, 0, 0
