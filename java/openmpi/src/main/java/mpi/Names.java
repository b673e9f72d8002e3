package mpi;

/** The names that a program gives to its objects. */
final class Names {
  private Names() {}

  /** Cuts a name to the length that MPI keeps. */
  static String checked(String name) {
    Calls.given("the name", name);
    return name.substring(0, Math.min(name.length(), MPI.MAX_OBJECT_NAME - 1));
  }
}
