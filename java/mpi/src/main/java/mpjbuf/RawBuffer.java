package mpjbuf;

/** A reservation from which a {@link Buffer} is made. The buffer itself holds the data. */
public interface RawBuffer {
  /** Returns the size that was asked for, in bytes. */
  int getCapacity();

  /** Gives the reservation up, after which its capacity is 0. */
  void free();
}
