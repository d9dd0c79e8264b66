from libc.stdint cimport int64_t

from tickwire.wire.track cimport Track


cdef class Replica:
    cdef public dict tracks, hittable
    cdef list _doors

    cpdef add(self, Track track)
    cpdef remove(self, Track track)
    cpdef complete(self, Track track)
    cpdef note_doors(self, int64_t tick, object doors, int64_t keep_from)
    cpdef object doors(self, int64_t newest)
