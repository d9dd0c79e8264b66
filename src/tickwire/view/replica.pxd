from libc.stdint cimport int64_t

from tickwire.view.queries cimport Probe
from tickwire.view.sampler cimport Moment
from tickwire.wire.track cimport Track


cdef class Replica:
    cdef public dict tracks, hittable
    cdef list _doors
    cdef object _last_doors

    cpdef add(self, Track track)
    cpdef remove(self, Track track)
    cpdef list in_reach(self, Probe probe, Moment moment)
    cpdef Track around(self, Track track, Moment moment)
    cpdef note_doors(self, int64_t tick, object doors, int64_t keep_from)
    cpdef object doors(self, int64_t newest)
