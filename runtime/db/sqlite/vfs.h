/* SQLite's own file layer, with writes of neighbouring database pages joined into one call. With
 * 4 KiB pages, a large load otherwise spends a third of its time in the kernel. */
#ifndef RUNTIME_DB_SQLITE_VFS_H
#define RUNTIME_DB_SQLITE_VFS_H

#define JOINING_VFS "dtsx-joining"

/* For sqlite3_file_control, with an int: a descriptor of a database that outlasts the connection.
 * The layer cannot open its own, since closing that would drop SQLite's locks. */
enum { VFS_LEND_DESCRIPTOR = 1000 };

/* Call it once, after sqlite3_config. */
void register_joining_vfs(void);

#endif
