package mpi;

/** The arguments of {@link File#setView}, as {@link File#getView} returns them. */
public final class FileView {
  private final long disp;
  private final Datatype etype;
  private final Datatype filetype;
  private final String datarep;

  /**
   * Describes a view.
   *
   * @param disp where it begins, in bytes from the start of the file
   * @param etype the unit of offsets
   * @param filetype the pattern of the etypes that it shows
   * @param datarep how values are stored
   */
  public FileView(long disp, Datatype etype, Datatype filetype, String datarep) {
    this.disp = disp;
    this.etype = etype;
    this.filetype = filetype;
    this.datarep = datarep;
  }

  /** Returns where the view begins, in bytes from the start of the file. */
  public long getDisp() {
    return disp;
  }

  /** Returns the unit of offsets. */
  public Datatype getEType() {
    return etype;
  }

  /** Returns the pattern of the etypes that the view shows. */
  public Datatype getFileType() {
    return filetype;
  }

  /** Returns "native", "internal" or "external32". */
  public String getDataRep() {
    return datarep;
  }
}
