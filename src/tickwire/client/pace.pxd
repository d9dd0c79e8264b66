cimport cython
from libc.stdint cimport int64_t

cdef double RESYNC, FAR, MOST


@cython.final
cdef class Pace:
    cdef public double time
    cdef double _rate, _hurry, _settle, _local
    cdef int64_t _dropped
    cdef bint _waiting

    @cython.locals(elapsed=double, error=double, time=double, hurry=double, change=double, slipped=bint)
    cpdef double advance(self, double local, double target, int64_t dropped, double latest) except? -1
