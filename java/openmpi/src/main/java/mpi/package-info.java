/**
 * Open MPI's Java API for MPI-3.1. Start with {@link mpi.MPI} and {@link mpi.Comm}.
 *
 * <p>A buffer is a primitive array, a matrix such as a {@code double[][]}, or an NIO buffer. Calls
 * use it from element 0, whatever its position, limit and byte order; {@code MPI.slice} starts
 * further on. The datatype and the count alone say how many bytes move. Non-blocking and one-sided
 * calls take no NIO buffer that is on the heap.
 */
package mpi;
