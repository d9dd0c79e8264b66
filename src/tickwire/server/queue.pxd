cimport cython
from libc.stdint cimport int64_t

from tickwire.model.trail cimport Trail
from tickwire.wire.inputs cimport Command

cdef double REFILL


@cython.final
cdef class InputQueue:
    cdef public int64_t received, timed
    cdef public bint expecting
    cdef readonly double arrived
    cdef object _schema
    cdef readonly list _commands
    cdef double _grace, _budget, _hold, _lead
    cdef tuple _last
    cdef int64_t _filled

    @cython.locals(ignored=int, oldest=int64_t, held=Py_ssize_t, command=Command)
    cpdef int offer(self, list commands, int64_t step, double clock, double rtt) except -1
    cpdef earn(self)
    @cython.locals(command=Command)
    cpdef Command take(self, int64_t number)
    cpdef bint wait(self, int64_t behind) noexcept
    cpdef tuple fill(self)
    @cython.locals(command=Command)
    cdef leave_trail(self, Trail trail)
