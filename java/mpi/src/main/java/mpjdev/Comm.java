package mpjdev;

/**
 * Libraries look this class up by name to learn that {@code main} gets MPJ Express's three leading
 * arguments, as it does here. Communicators are {@code mpi.Comm}; a program that calls the methods
 * of this one needs {@code sysvrun --mpj-home}.
 */
public abstract class Comm {
  /** For subclasses, of which the library has none. */
  public Comm() {}
}
