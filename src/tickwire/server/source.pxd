cimport cython
from libc.stdint cimport int64_t

from tickwire.model.layout cimport Layout
from tickwire.wire cimport snapshot, track
from tickwire.wire.bits cimport Writer
from tickwire.wire.delta cimport Baseline
from tickwire.wire.track cimport Sample, Track


@cython.final
cdef class Code:
    cdef readonly int size
    cdef readonly bytes data
    cdef int64_t base, prior
    cdef Code following


@cython.final
cdef class Source:
    cdef readonly Layout layout
    cdef readonly tuple cells
    cdef readonly int64_t changed
    cdef readonly dict watchers
    cdef public bint asleep
    cdef int64_t _rest_after, _woke
    cdef Sample _sample

    @cython.locals(pair=Pair)
    cpdef bint update(self, tuple cells, int64_t tick) except -1
    cpdef Sample sample(self, int64_t tick)


cdef class Pair(Track):
    cdef readonly Source source
    cdef readonly object entity
    cdef list _woken
    cdef public bint shown, known, active, sent, chosen
    cdef bint _rests
    cdef public int64_t since, mark
    cdef int64_t _base, _prior
    cdef public double priority
    cdef readonly Sample outgoing
    cdef readonly Code code

    cdef bind(self, Source source, object entity, list woken)
    cdef turn(self, bint shown, int64_t since)
    cdef wake(self)
    cdef bint settled(self) noexcept
    cdef accept(self, Sample sample, double first_use, int64_t keep_from)
    @cython.locals(sample=Sample, code=Code)
    cdef Code prepare(self, int64_t tick, Writer writer, Baseline base)
