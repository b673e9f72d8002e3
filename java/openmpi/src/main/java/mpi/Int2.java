package mpi;

/** The layout of {@link MPI#INT2}: an int and its index, for MINLOC and MAXLOC. */
public final class Int2 extends Struct {
  private static final int INDEX = 4;

  Int2() {
    super(MPI.INT2);
  }

  @Override
  protected Data newData() {
    return new Data();
  }

  /** A view of one pair. */
  public final class Data extends Struct.Data {
    /** Creates a view, for {@link Struct#getData}. */
    public Data() {}

    /** Returns the value. */
    public int getValue() {
      return getInt(0);
    }

    /** Returns the index. */
    public int getIndex() {
      return getInt(INDEX);
    }

    /**
     * Sets the value.
     *
     * @param value what is compared
     */
    public void putValue(int value) {
      putInt(0, value);
    }

    /**
     * Sets the index.
     *
     * @param index what goes with the value, such as a rank
     */
    public void putIndex(int index) {
      putInt(INDEX, index);
    }
  }
}
