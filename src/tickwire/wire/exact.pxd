cimport cython
from libc.stdint cimport int64_t

from tickwire.wire.bits cimport Reader, Writer

cpdef write_exact(Writer writer, object exact, object value)
cpdef object read_exact(Reader reader, object exact)
@cython.locals(length=int)
cdef _write_int(Writer writer, object value)
@cython.locals(length=int64_t, size=object, negative=bint)
cdef object _read_int(Reader reader)
