cimport cython
from libc.stdint cimport int64_t

from tickwire.model.layout cimport Layout
from tickwire.wire cimport snapshot, track
from tickwire.wire.bits cimport Writer
from tickwire.wire.delta cimport Baseline
from tickwire.wire.track cimport Sample, Track


cdef int CHUNK


@cython.final
cdef class Code:
    cdef readonly int size
    cdef int64_t base, prior, number
    cdef Code following
    cdef bytes data

    cdef int write(self, Writer writer, int step) except -1


@cython.final
cdef class Scratch:
    cdef Writer writer
    cdef Baseline base

    @cython.locals(code=Code)
    cdef Code code(self)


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
    @cython.locals(prior_tick=int64_t, first=Code, code=Code)
    cdef Code encoded(self, Sample sample, Sample base, Sample prior, Scratch scratch)


cdef class Pair(Track):
    cdef public bint shown, known, active, sent
    cdef public int64_t base_tick
    cdef readonly Source source
    cdef public Sample base, prior
    cdef readonly Code code
    cdef public double priority
    cdef public int64_t filed, since, mark, seen
    cdef readonly object entity
    cdef list _woken

    cdef bind(self, Source source, object entity, list woken)
    cdef turn(self, bint shown, int64_t since)
    cdef wake(self)
    cdef bint settled(self) noexcept
    cdef void accept(self, Sample sample) noexcept
    @cython.locals(sample=Sample)
    cdef Sample prepare(self, int64_t tick, Scratch scratch)
