/**
 * What MPI's calls on files mean. {@link sysvdev.io.ParallelFile} is the way in. A <em>place</em>
 * is an offset in the file, and a <em>position</em> one in the data that a view shows; both count
 * bytes. Programs have no use for this package.
 */
package sysvdev.io;
