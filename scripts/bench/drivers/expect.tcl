# Does one job of the benchmark, and prints the seconds per step.
lassign $argv job steps file
log_user 0
set timeout 300
set began [clock microseconds]

switch $job {
    flood {
        spawn cat $file
        expect -ex END-OF-FLOOD {} default {exit 1}
    }
    regex {
        spawn cat $file
        expect -re {[A-Z]+-OF-(FL[O0]+D)} {} default {exit 1}
    }
    many {
        set cases {-ex END-OF-FLOOD {} default {exit 1}}
        for {set i 2} {$i <= 50} {incr i} {lappend cases -ex "error $i: missing" {}}
        spawn cat $file
        expect {*}$cases
    }
    trip {
        spawn sed -u s/ping/pong/
        set began [clock microseconds]
        for {set i 0} {$i < $steps} {incr i} {
            send "ping$i\n"
            expect -ex "pong$i" {} default {exit 1}
        }
    }
    spawn {
        for {set i 0} {$i < $steps} {incr i} {
            spawn echo hello
            expect -ex hello {} default {exit 1}
            close
            wait
        }
    }
}
puts [expr {([clock microseconds] - $began) / 1e6 / $steps}]
