/** The directory of this release, relative to the site, with a closing slash. */
declare const RELEASE_DIRECTORY: string;
/** The files in it that the page may load, and that have no gzip copy. */
declare const RELEASE_FILES: string[];
/** Those that have a gzip copy. */
declare const LARGE_FILES: string[];
