package mpi;

/** A number of elements that may not fit an int. */
@SuppressWarnings("rawtypes") // The API has the raw type.
public final class Count implements Comparable {
  private long count;

  /**
   * Creates a count.
   *
   * @param count the number of elements
   */
  public Count(long count) {
    this.count = count;
  }

  /** Returns the number of elements. */
  public long getCount() {
    return count;
  }

  /**
   * Changes the count.
   *
   * @param count the number of elements
   */
  public void setCount(long count) {
    this.count = count;
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof Count that && count == that.count;
  }

  @Override
  public int hashCode() {
    return Long.hashCode(count);
  }

  @Override
  public int compareTo(Object other) {
    return Long.compare(count, ((Count) other).count);
  }
}
