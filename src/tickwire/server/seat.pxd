cimport cython
from libc.stdint cimport int64_t

from tickwire.server.queue cimport InputQueue
from tickwire.server.stamps cimport StampGuard
from tickwire.simulation.rig cimport Rig
from tickwire.wire.inputs cimport Command, Stamp
from tickwire.wire.stream cimport Stream

cdef double MESSAGE_RATE, MESSAGE_BURST
cdef int STEPS_PER_TICK


cdef class Seat(Rig):
    cdef readonly object _world
    cdef object _referee
    cdef public object token, joined, attempt, settings, connection
    cdef readonly InputQueue queue
    cdef public StampGuard guard
    cdef readonly Stream stream
    cdef public double away_since
    cdef public bint gone
    cdef public int64_t acked
    cdef readonly Command command
    cdef double _allowed_messages

    @cython.locals(queue=InputQueue, turn=int, number=int64_t, command=Command, stamp=Stamp)
    cpdef run(self, int64_t tick, object doors, list observers)
    cdef bint _may_come(self, int64_t number) noexcept
    @cython.locals(message=bytes, allowed=double)
    cpdef bytes next_message(self)
