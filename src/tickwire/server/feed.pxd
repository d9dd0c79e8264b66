cimport cython
from libc.stdint cimport int64_t

from tickwire.server.entity cimport Entity
from tickwire.server.source cimport Code, Pair, Source
from tickwire.view.replica cimport Replica
from tickwire.wire cimport bits, snapshot
from tickwire.wire.bits cimport Writer
from tickwire.wire.delta cimport Baseline

cdef int MAX_ENTERING, END_BITS
cdef double OWN_WEIGHT, AVATAR_WEIGHT


@cython.final
cdef class Sent:
    cdef readonly int64_t tick
    cdef readonly double time
    cdef readonly object doors
    cdef public int size
    cdef readonly list items


cdef class Feed(Replica):
    cdef object _connection, _waiting, _retired
    cdef readonly int64_t peer
    cdef double _rate
    cdef Writer _scratch
    cdef Baseline _base
    cdef public Entity viewer
    cdef readonly bint limited
    cdef list _active, _woken, _free
    cdef int _slots

    cpdef start(self, object connection, int64_t peer, double rate, Writer scratch)
    @cython.locals(pair=Pair)
    cpdef Pair show(self, Entity entity, int64_t since)
    @cython.locals(source=Source, pair=Pair)
    cdef Pair _subscribe(self, Entity entity)
    cpdef hide(self, Pair pair, int64_t tick)
    @cython.locals(pair=Pair, code=Code, slot=int, complete=bint)
    cpdef write(self, Writer writer, Sent sent, int room, int limit, int64_t keep_from)
    @cython.locals(active=list, pair=Pair, kept=Py_ssize_t, entering=int)
    cdef _refresh(self, int64_t tick, int64_t keep_from)
    cdef _rest(self, Pair pair, int64_t tick)
    cdef _release(self, Pair pair, int64_t keep_from)
    @cython.locals(pair=Pair, slot=int)
    cdef bint _all_fit(self, int64_t tick, int room) except -1
    @cython.locals(pair=Pair, owned=int, used=int, count=int, size=int, steps=int)
    cdef bint _choose(self, int64_t tick, int room, int limit) except -1
    @cython.locals(entity=Entity, weight=double, distance=double)
    cdef double _weight(self, Pair pair) except -1
    @cython.locals(place=Py_ssize_t, pair=Pair)
    cpdef accept(self, Sent sent, double first_use, int64_t keep_from)
