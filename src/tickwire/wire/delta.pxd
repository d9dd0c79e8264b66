cimport cython
from libc.stdint cimport int64_t

from tickwire.model.layout cimport Column, Layout
from tickwire.wire cimport bits
from tickwire.wire.bits cimport Reader, Writer

cdef int ANGLE, BOOL, EXACT, ROTATION, MAX_AHEAD, USUAL_ORDER, MAX_ORDER


@cython.final
cdef class Baseline:
    cdef readonly tuple cells, prior
    cdef readonly int64_t span, ahead

    cpdef Baseline fixed(self, tuple cells)
    cpdef moving(self, tuple prior, int64_t span, int64_t ahead)
    @cython.locals(cell=int64_t, before=int64_t)
    cdef int64_t moved(self, Column column, int place) except? -1
    @cython.locals(fastest=int64_t, place=int, reach=int, late=int)
    cdef int order(self, Column column) except -2
    @cython.locals(cell=int64_t, span=int64_t)
    cdef int64_t guess(self, Column column, int place) except? -1
    @cython.locals(cell=int64_t)
    cdef int64_t error(self, Column column, tuple cells, int place) except? -1


@cython.locals(column=Column, old=tuple, first=int, order=int)
cpdef write_cells(Writer writer, Layout layout, tuple cells, Baseline base)
@cython.locals(column=Column, cells=list, order=int)
cpdef tuple read_cells(Reader reader, Layout layout, Baseline base)
@cython.locals(writer=Writer)
cpdef int check_size(Layout layout, tuple cells, int limit) except -1
@cython.locals(place=int, error=int64_t)
cdef _write_moving(Writer writer, Column column, tuple cells, Baseline base, int order)
@cython.locals(place=int)
cdef _read_moving(Reader reader, Column column, list cells, Baseline base, int order)
@cython.locals(largest=int64_t, order=int, place=int)
cdef _write_blended(Writer writer, Column column, tuple cells, Baseline base)
@cython.locals(order=int64_t, place=int)
cdef _read_blended(Reader reader, Column column, list cells, Baseline base)
cdef int _order(Column column) noexcept
cdef int64_t _within(Column column, int64_t cell) noexcept
