/**
 * The Java side of the native engine. Its classes are public for the MPI packages and the launcher;
 * they are no API for programs, and change between releases.
 */
package sysvdev.engine;
