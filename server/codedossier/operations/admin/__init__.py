"""Looking after the index. These operations alone see its builds."""
