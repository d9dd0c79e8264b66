cimport cython
from libc.stdint cimport int64_t

from tickwire.server.entity cimport Entity
from tickwire.server.source cimport Code, Pair, Scratch, Source
from tickwire.server.twin cimport Sent, Twin
from tickwire.wire cimport bits, snapshot
from tickwire.wire.bits cimport Writer
from tickwire.wire.track cimport Sample

cdef int MAX_ENTERING, END_BITS
cdef double OWN_WEIGHT, AVATAR_WEIGHT


cdef class Feed(Twin):
    cdef object _connection, _waiting, _retired
    cdef readonly int64_t peer
    cdef double _rate
    cdef Scratch _scratch
    cdef public Entity viewer
    cdef readonly bint limited
    cdef list _active, _woken, _free, _sources, _steps
    cdef int _slots

    cpdef start(self, object connection, int64_t peer, double rate, Scratch scratch)
    @cython.locals(pair=Pair)
    cpdef Pair show(self, Entity entity, int64_t since)
    @cython.locals(source=Source, pair=Pair)
    cdef Pair _subscribe(self, Entity entity)
    cpdef hide(self, Pair pair, int64_t tick)
    @cython.locals(start=int, chosen=list)
    cpdef write(self, Writer writer, Sent sent, int room, int limit, int64_t keep_from)
    @cython.locals(sample=Sample, pair=Pair, slot=int)
    cdef bint _write(self, Writer writer, Sent sent, list pairs, int end) except -1
    @cython.locals(bases=list, priors=list, place=Py_ssize_t, source=Source, sample=Sample, code=Code)
    cdef bint _write_steady(self, Writer writer, Sent sent, int end) except -1
    @cython.locals(active=list, pair=Pair, entering=int, slot=int)
    cdef _refresh(self, int64_t tick)
    cdef _rest(self, Pair pair, int64_t tick)
    cdef _release(self, Pair pair, int64_t keep_from)
    @cython.locals(pair=Pair, chosen=list, used=int, count=int, steps=int)
    cdef list _choose(self, int64_t tick, int room, int limit)
    @cython.locals(entity=Entity, weight=double, distance=double)
    cdef double _weight(self, Pair pair) except -1


@cython.locals(count=int, pair=Pair)
cdef int _count_owned(list pairs) except -1
