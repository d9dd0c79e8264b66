cimport cython
from libc.stdint cimport int64_t

from tickwire cimport _memory

cdef int64_t ROW, ROWS, CROWD, MAX_SPAN, ADDRESS, HEADER, MAX_ITEMS


@cython.final
cdef class Trail:
    cdef bint keeps
    cdef int64_t _row, _address
    cdef int64_t[::1] _spans

    cdef begin(self, Py_ssize_t players)
    cdef bint open(self, int64_t row) except -1
    @cython.locals(start=int64_t, place=int64_t)
    cdef int fetch(self, int64_t row, int64_t later) except -1
    @cython.locals(count=int64_t)
    cdef int span(self, int64_t address, int64_t size) except -1
    cdef int add(self, object thing) except -1
    cdef int span_of(self, object thing, int64_t size) except -1
    cdef int add_holder(self, object thing, int64_t size) except -1
    @cython.locals(place=int64_t)
    cdef int add_cells(self, tuple cells, int64_t count) except -1
    @cython.locals(place=int64_t, part=Py_ssize_t)
    cdef int add_values(self, list values) except -1
