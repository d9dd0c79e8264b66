cimport cython
from libc.stdint cimport int64_t

from tickwire.model.layout cimport Layout
from tickwire.model.trail cimport Trail
from tickwire.wire cimport track
from tickwire.wire.track cimport Sample

cdef int FROM, WOKE, EARLIER, CELLS, KEPT


@cython.final
cdef class Rows:
    cdef readonly int64_t mask, horizon
    cdef int64_t _start, _end
    cdef int64_t[::1] data
    cdef object _array, _marks

    cdef int64_t reserve(self, int64_t size) except -1
    cpdef forget(self, int64_t horizon, int64_t tick)


@cython.final
cdef class Source:
    cdef int64_t coded, code
    cdef readonly int64_t rests_from, changed
    cdef readonly Layout layout
    cdef readonly tuple cells
    cdef Rows _rows
    cdef int64_t _rest_after, _woke, _row, _found, _found_from, _held_from
    cdef bint asleep
    cdef readonly dict watchers
    cdef list _held, _kept

    @cython.locals(old=tuple, layout=Layout)
    cpdef bint update(self, tuple cells, int64_t tick) except -1
    @cython.locals(rows=Rows, row=int64_t, mask=int64_t, at=int64_t, place=int)
    cdef _write_row(self)
    cdef _hold(self, int64_t tick)
    @cython.locals(rows=Rows, mask=int64_t, row=int64_t, cells=list, at=int64_t, place=int, rests=bint)
    cpdef Sample sample(self, int64_t tick)
    @cython.locals(place=Py_ssize_t)
    cdef tuple _held_at(self, int64_t tick)
    @cython.locals(sample=Sample)
    cpdef Sample kept(self, int64_t tick)
    cdef leave_trail(self, Trail trail)
