/**
 * MPI-1 for Java, with the classes and signatures of MPJ Express 0.44. Start at {@link mpi.MPI}.
 *
 * <p>A <em>buffer</em> is an array that matches the datatype, or a {@code ByteBuffer}, which is
 * used from index 0 in its own byte order. An <em>offset</em> counts elements of the buffer, and a
 * <em>count</em> items of the datatype. Any thread may call. A call that fails throws {@link
 * mpi.MPIException}.
 */
package mpi;
