/* Part of workloads.c: the workloads of bench.FileWrites. */
static MPI_File file = MPI_FILE_NULL;

static void write_all(void) { MPI_File_write_at_all(file, 0, out, n, DOUBLE, IGNORE); }

/* The ranks' blocks take turns. The checksum covers what a first write has put in the file. */
static void open_striped(int block) {
  MPI_Datatype row, stripe;
  if (file != MPI_FILE_NULL) MPI_File_close(&file);
  int mode = MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE;
  MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_ARE_FATAL);
  MPI_File_open(WORLD, "striped-c", mode, MPI_INFO_NULL, &file);
  MPI_File_set_size(file, 0);
  MPI_Type_contiguous(block, DOUBLE, &row);
  MPI_Type_create_resized(row, 0, 8 * block * size, &stripe);
  MPI_Type_commit(&stripe);
  MPI_File_set_view(file, 8 * block * rank, DOUBLE, stripe, "native", MPI_INFO_NULL);
  write_all();
  MPI_File_sync(file);
  MPI_Barrier(WORLD);
  MPI_File_set_view(file, 0, DOUBLE, DOUBLE, "native", MPI_INFO_NULL);
  MPI_File_read_at(file, rank * n, in, n, DOUBLE, IGNORE);
  MPI_File_set_view(file, 8 * block * rank, DOUBLE, stripe, "native", MPI_INFO_NULL);
}

static void open_cyclic(void) { open_striped(1); }

static void open_square(void) {
  int side = 1;
  while (side * side < n) side++;
  open_striped(side);
}
